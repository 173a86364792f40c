// Drafts labels for a running server, and puts them before the person on one screen.
import { causeOf } from "../../agent/failures.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { wholeServer } from "../../core/marks.ts";
import { addTrusted, setInConfig } from "../../policy/edit.ts";
import type { Config } from "../../policy/schema.ts";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { agrees, say, type Ask } from "../../setup/init/questions.ts";
import { judge, possibleContent, type Judgement } from "../../setup/packs/draft/judge.ts";
import { labelFor } from "../../setup/packs/draft/label.ts";
import { judgeWithModel } from "../../setup/packs/draft/model.ts";
import { CONTENT_NOTE, groupsOf, lineOf, ownQuestion } from "../../setup/packs/draft/screen.ts";
import { serverOf, type Server, type Tool } from "../../setup/packs/draft/server.ts";
import type { LiveServer } from "../../setup/packs/live.ts";

export interface ServerDraft {
  readonly entry: ServerConfig;
  readonly server: Server;
  readonly judged: ReadonlyMap<Tool, Judgement>;
  /** Why the model gave no answer about a tool, which is then left out. */
  readonly failures: readonly string[];
}

const EFFECTS = ["reads", "changes", "grave"] as const;

/** For the tools that have no label. `isForModel` says which of them the config's model is asked about. */
export async function draftServer(
  config: Config,
  live: LiveServer,
  isForModel: (tool: Tool) => boolean,
): Promise<ServerDraft> {
  const { name, tools: definitions } = live.state;
  const entry = config.mcpServers[name] as ServerConfig;
  const server = serverOf(name, entry, definitions);
  const [judged, failures] = [new Map<Tool, Judgement>(), [] as string[]];
  for (const tool of server.tools) {
    const served = live.tools.find(({ definition }) => definition.name === tool.definition.name);
    if (served?.labelSource !== "default") continue;
    try {
      if (config.model && isForModel(tool)) judged.set(...(await judgeWithModel(config, server, tool)));
      else judged.set(tool, judge(server, tool));
    } catch (error) {
      failures.push(`${served.name} gets no label, so it counts as sending: ${causeOf(error)}`);
    }
  }
  return { entry, server, judged, failures };
}

export const labelsOf = ({ server, judged }: ServerDraft): [string, JsonObject][] =>
  [...judged].map(([tool, it]) => [tool.definition.name, labelFor(server, tool, it) as JsonObject]);

function show({ server, judged }: ServerDraft): void {
  const groups = groupsOf(
    [...judged].map(([tool, it]) => lineOf(tool, it)),
    server.things,
  );
  say(`\n${server.name}, going by its own description: ${groups.map(({ sentence }) => sentence).join(" ")}`);
  for (const { sentence, tools } of groups) {
    if (tools.length > 0) say(`  ${sentence.replace(/\.$/, ":")} ${tools.join(", ")}`);
  }
  if ([...judged.values()].some(({ content }) => content.length > 0)) say(CONTENT_NOTE);
  const other = server.isLocal
    ? '"away" if it sends what it is given to a service'
    : '"here" if it keeps all on this machine';
  say(`To change a line, type the tool's name. Type ${other}.`);
}

async function corrected(ask: Ask, tool: Tool, old: Judgement): Promise<Judgement> {
  say(`${tool.definition.name}: ${lineOf(tool, old).about}`);
  const usual = EFFECTS.indexOf(old.effect) + 1;
  const typed = await ask(`1 only reads. 2 changes something. 3 deletes, pays, shares or runs code. Which? [${usual}]`);
  const effect = EFFECTS[Number(typed || usual) - 1] ?? old.effect;
  const sendsOut = await agrees(
    ask,
    `Can what is passed to ${tool.definition.name} reach anyone but you?`,
    old.sendsOut,
  );
  const content: string[] = [];
  for (const name of effect === "changes" ? possibleContent(tool) : []) {
    if (
      await agrees(ask, `May an outsider's text be saved through its argument "${name}"?`, old.content.includes(name))
    )
      content.push(name);
  }
  return { effect, sendsOut, content };
}

/** The same draft, for a server that does or does not keep to this machine. */
function withLocal(draft: ServerDraft, local: boolean): ServerDraft {
  const entry = { ...draft.entry, local };
  const server = serverOf(
    draft.server.name,
    entry,
    draft.server.tools.map(({ definition }) => definition),
  );
  const judged = [...draft.judged].map(
    ([tool, it]) => [tool, { ...it, sendsOut: judge(server, tool).sendsOut }] as const,
  );
  return { ...draft, entry, server, judged: new Map(judged) };
}

/** The draft as the person accepts it, or undefined if they decline. */
async function accepted(ask: Ask, draft: ServerDraft): Promise<ServerDraft | undefined> {
  show(draft);
  const typed = await ask("Accept these labels? [y/N]");
  if (/^y(es)?$/i.test(typed)) return draft;
  if (/^(no?)?$/i.test(typed)) return undefined;
  const [tool, old] = [...draft.judged].find(([{ definition }]) => definition.name === typed) ?? [];
  if (tool && old)
    return accepted(ask, { ...draft, judged: new Map(draft.judged).set(tool, await corrected(ask, tool, old)) });
  if (typed === "here" || typed === "away") return accepted(ask, withLocal(draft, typed === "here"));
  say(`There is no tool "${typed}".`);
  return accepted(ask, draft);
}

/** One answer accepts the labels, and a second says whether the server is the person's own. Each is saved as it is given. */
export async function reviewDraft(ask: Ask, config: Config, first: ServerDraft): Promise<boolean> {
  const draft = await accepted(ask, first);
  if (!draft) return false;
  const [{ name }, { local }] = [draft.server, draft.entry];
  setInConfig(config.file ?? config.path, [
    ...(local === undefined ? [] : [[["mcpServers", name, "local"], local] as const]),
    ...labelsOf(draft).map(([tool, label]) => [["labels", name, tool], label] as const),
  ]);
  say("Saved. Restart your client to use these labels.");
  const hasReader = [...draft.judged.values()].some(({ effect }) => effect === "reads");
  const isOpen = hasReader && !config.trusted.includes(wholeServer(name)) && !name.includes("*");
  if (isOpen && (await agrees(ask, ownQuestion(name)))) addTrusted(config.file ?? config.path, wholeServer(name));
  return true;
}
