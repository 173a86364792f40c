import { findLabel, withDefaults } from "../policy/labels.ts";
import type { Config } from "../policy/schema.ts";
import { isListed, portable } from "../policy/server-schema.ts";
import { visible } from "../core/text/visible.ts";
import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";
import { digestOf } from "../store/ids.ts";
import type { ToolDefinition, UpstreamState } from "./upstream-types.ts";
import type { ServedTool } from "./types.ts";

/** Clients add their own prefix, and providers stop at 64. */
const MAX_NAME = 46;
const HASH_LENGTH = 8;

const OWN_NAMES = [
  "query_llm",
  "query_llm_structured",
  "show",
  "reveal",
  "view_handle",
  "check_calls",
  "run_plan",
  "commit_plan",
];

const lettersOf = (name: string): string => name.replace(/[^\p{L}\p{N}]/gu, "");

/** The pinned description. Where the served name has lost some of its letters, it starts with the whole name. */
export function descriptionOf({ name, server, definition }: ServedTool): string | undefined {
  const isWhole = [definition.name, server + definition.name].map(lettersOf).includes(lettersOf(name));
  if (isWhole && !/_{3}/.test(name)) return definition.description;
  return `The tool "${visible(definition.name)}" of the server "${server}". ${definition.description ?? ""}`.trim();
}

interface Candidate {
  readonly server: string;
  readonly definition: ToolDefinition;
  readonly wanted: string;
}

function offersOf(config: Config, { name: server, tools }: UpstreamState): Candidate[] {
  const settings = config.mcpServers[server];
  const prefix = settings?.prefix ?? true;
  return tools
    .filter(({ name }) => isListed(settings ?? {}, name))
    .map((definition) => ({ server, definition, wanted: prefix ? `${server}_${definition.name}` : definition.name }));
}

/** Names and labels every tool that the config serves. */
export function servedTools(config: Config, servers: readonly UpstreamState[]) {
  const offers = servers.flatMap((state) => offersOf(config, state));
  const claims = new Map<string, string[]>(
    [...OWN_NAMES, ...Object.keys(config.actions)].map((name) => [name, [name]]),
  );
  for (const { wanted } of offers) claims.set(portable(wanted), [...(claims.get(portable(wanted)) ?? []), wanted]);

  function nameOf({ server, definition, wanted }: Candidate): string {
    const name = portable(wanted);
    const rivals = claims.get(name) ?? [];
    // `a_b` keeps its name when `a.b` appears beside it.
    const isOwner = rivals.length === 1 || (name === wanted && rivals.filter((it) => it === name).length === 1);
    if (isOwner && name.length > 0 && name.length <= MAX_NAME) return name;
    return `${name.slice(0, MAX_NAME - HASH_LENGTH - 1)}_${digestOf([server, definition.name]).slice(0, HASH_LENGTH)}`;
  }

  function serve(offer: Candidate): ServedTool {
    const { server, definition } = offer;
    const found = findLabel(config, server, definition, servers.find((it) => it.name === server)?.version);
    const siblingName = (tool: string) => {
      const sibling = offers.find((it) => it.server === server && it.definition.name === tool);
      return sibling ? nameOf(sibling) : "";
    };
    return { name: nameOf(offer), server, definition, ...found, label: withDefaults(found.written, siblingName) };
  }

  return new Map(offers.map(serve).map((tool) => [tool.name, tool]));
}

/** Why a name is not served. The name is not quoted, since a sub-agent may have written it. */
export function notServed(name: string, servers: readonly UpstreamState[]): Refusal {
  const state = servers.find((it) => name.startsWith(`${portable(it.name)}_`));
  if (state && state.status !== "up") {
    const problem = words`The server "${fromSetup(state.name)}" is not running: it ${state.problem ?? "is still starting"}.`;
    return new Refusal("UPSTREAM_DOWN", problem, "Tell the person; `sheepfold doctor` says more.");
  }
  if (state?.withheld) {
    const message = words`No such tool is served. The server ${fromSetup(state.name)} has new or changed tools, which are withheld.`;
    return new Refusal("TOOL_WITHHELD", message, "Ask the person to review them with `sheepfold pins`.");
  }
  return new Refusal("UNKNOWN_TOOL", "There is no such tool.", "Use a name from the tool list.");
}
