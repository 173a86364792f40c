// What an entry of `trusted` leaves hidden although the person may expect to see it.
import type { Config } from "../policy/schema.ts";
import type { ServerConfig } from "../policy/server-schema.ts";
import { kindOfSource, serverIn } from "../policy/trusted.ts";
import { own } from "../core/json/json.ts";
import { elsewhereOf } from "../policy/containers.ts";
import { absolutePath, isWithin } from "../policy/paths.ts";
import { suggestCommand } from "./doctor/report.ts";

const DATABASE = /\.(db3?|sqlite3?|duckdb)$/i;
const CURE = "If no outsider can write there, run `sheepfold trust server:NAME`.";

const sourcesIn = ({ packs, labels }: Config, server: string): string[] =>
  [own(packs, server)?.tools, own(labels, server)].flatMap((tools = {}) =>
    Object.values(tools).flatMap(({ output }) => output?.sources ?? []),
  );

function isGiven(server: ServerConfig, path: string): boolean {
  const words = [...server.args, ...Object.values(server.env ?? {})].map((it) => it?.replace(/^--[\w-]+=/, "") ?? "");
  const paths = words.filter((it) => kindOfSource(it) === "path" || DATABASE.test(it));
  return (elsewhereOf(server)?.given ?? paths).some((it) => isWithin(absolutePath(it, server.cwd), path));
}

function limitsOfServer(config: Config, server: string): string[] {
  const labels = [own(config.packs, server)?.tools, own(config.labels, server)].flatMap((it) =>
    Object.values(it ?? {}),
  );
  if (labels.some(({ access }) => access === "bounded")) return [];
  return [
    `But nothing more is shown yet: none of its tools is labelled as reading. Run ${suggestCommand(server, config)}.`,
  ];
}

export function limitsOf(configs: readonly Config[], entry: string): string[] {
  const named = serverIn(entry);
  if (named !== undefined) return configs.flatMap((config) => limitsOfServer(config, named));
  const servers = configs.flatMap((config) =>
    Object.entries(config.mcpServers).map(([name, server]) => ({ name, server, sources: sourcesIn(config, name) })),
  );
  if (kindOfSource(entry) === "id") {
    const kind = entry.replace(/:.*/s, ":");
    const isFollowed = servers.some(({ sources }) => sources.some((it) => it.startsWith(kind)));
    return isFollowed
      ? []
      : [`But nothing more is shown yet: none of your servers' labels has a source of the kind ${kind}`];
  }
  if (kindOfSource(entry) !== "path") return [];
  const path = entry.replace(/\/\*\*$/, "/");
  const blind = servers.filter(({ server, sources }) => sources.length === 0 && isGiven(server, path));
  const whose = [...new Set(blind.map(({ name }) => name))].join(", ") || (DATABASE.test(path) && "a database server");
  return whose
    ? [`But the results of ${whose} stay hidden: this covers only tools that read a file by its path. ${CURE}`]
    : [];
}
