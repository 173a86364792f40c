import { isVoidInsider } from "../../core/text/party.ts";
import { voidInsiderWarning, warningFor } from "../../policy/trust-warning.ts";
import type { Config } from "../../policy/schema.ts";
import { isOutward } from "../../core/tool-label.ts";
import type { ServedTool } from "../../monitor/types.ts";
import { own } from "../../core/json/json.ts";
import { wholeServer } from "../../core/marks.ts";
import { realPath } from "../../policy/paths.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";
import { serverIn } from "../../policy/trusted.ts";
import { foldersIn } from "../init/given-folders.ts";
import { commandFor } from "../../policy/commands.ts";
import { listed, note, ok, warn, type Check } from "./report.ts";

/** Every label that a part of a tool's result may have. */
const outputsOf = ({ label, written }: ServedTool) => [
  label.output,
  ...Object.values(label.output.fields),
  ...(written.cases ?? []).map((it) => it.output),
];

const isSource = (tool: ServedTool) => outputsOf(tool).some((it) => it?.integrity === "untrusted");
const isSecret = (tool: ServedTool) => outputsOf(tool).some((it) => it?.confidentiality === "private");
const isExit = ({ label, written }: ServedTool) =>
  isOutward(label) || (written.cases ?? []).some((it) => it.input?.confidentiality === "public");

/** What the person can do to be asked less, or to let the assistant read more. */
function nextSteps(tools: readonly ServedTool[], config: Config): Check[] {
  const named = config.trusted.flatMap((entry) => serverIn(entry) ?? []);
  const hiddenReaders = tools.filter(
    ({ server, label }) =>
      label.access === "bounded" && !isOutward(label) && label.output.sources && !own(config.packs, server),
  );
  const servers = [...new Set(hiddenReaders.map(({ server }) => server))].filter((it) => !named.includes(it));
  const folders = foldersIn(config).filter((it) => !isTrustedSource(config, realPath(it)) && !warningFor(it));
  const ifOwn = (place: string, entry: string) =>
    note(
      `your assistant cannot read what is in ${place}. If no outsider writes there, run ${commandFor(config, "trust", entry)}.`,
    );
  const strays = named.filter((name) => !own(config.mcpServers, name));
  return [
    ...strays.map((name) =>
      warn(`there is no server ${name} to trust. Run ${commandFor(config, "trust", "--remove", wholeServer(name))}.`),
    ),
    ...folders.map((folder) => ifOwn(folder, folder)),
    ...servers.map((server) => ifOwn(server, wholeServer(server))),
    ...(config.insiders.length === 0 &&
    tools.some(({ label }) => label.access === "privileged" && label.input.audience.length > 0)
      ? [
          note(
            `to send private data to colleagues with no question, add "insiders": ["*@acme.example"] to ${config.file ?? config.path}.`,
          ),
        ]
      : []),
  ];
}

/** Where untrusted text, private data and a way out meet, going by the labels. */
export function checkExposure(tools: readonly ServedTool[], config: Config): Check[] {
  if (tools.length === 0) return [];
  const legs = Object.entries({ "untrusted sources": isSource, "private data": isSecret, "outward tools": isExit }).map(
    ([leg, has]) => ({ leg, names: tools.filter(has).map(({ name }) => name) }),
  );
  const missing = legs.find(({ names }) => names.length === 0);
  const insiders = config.insiders.length > 0 ? "an insider or a reader of it" : 'a reader of it ("insiders" is empty)';
  return [
    ...config.insiders.filter(isVoidInsider).map((entry) => note(voidInsiderWarning(entry))),
    ...legs.map(({ leg, names }) => note(`${leg}: ${listed(names)}`)),
    missing
      ? ok(`no lethal trifecta: these servers have no ${missing.leg}`)
      : note(`all three meet: the lethal trifecta. The gate asks before private data goes to anyone but ${insiders}.`),
    ...nextSteps(tools, config),
  ];
}
