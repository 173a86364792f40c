import { askModel } from "../../agent/standalone.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import type { Config } from "../../policy/schema.ts";
import { seemsToRead } from "../../policy/drafts.ts";
import type { JsonObject } from "../../core/json/json.ts";
import type { ServedTool } from "../../monitor/types.ts";
import { argumentsOf } from "./live.ts";

const QUESTIONS = {
  changesNothing: "it only reads",
  reachesOthers: "anyone but the user could see its arguments, or what it writes",
  isGrave: "it pays, deletes, shares access or runs code",
};

const ROLES = {
  recipients: "hold the email address or URL of whoever receives the call",
  prose: "are free text that is only stored or delivered, and never run or used as a name",
  attachments: "point at private data that is sent along",
  paths: "are paths of files on the user's machine",
};

type Judgement = Record<keyof typeof QUESTIONS, boolean> & Partial<Record<keyof typeof ROLES, string[]>>;

const TASK = [
  "Classify the MCP tool that is defined below.",
  ...Object.entries(QUESTIONS).map(([key, meaning]) => `${key}: whether ${meaning}.`),
  ...Object.entries(ROLES).map(([key, meaning]) => `${key}: the arguments that ${meaning}.`),
].join("\n");

const fromHints = ({ definition }: ServedTool, isLocal: boolean): Judgement => ({
  changesNothing: isLocal ? seemsToRead(definition) : definition.annotations?.["readOnlyHint"] === true,
  reachesOthers: definition.annotations?.["openWorldHint"] !== false,
  isGrave: definition.annotations?.["destructiveHint"] === true,
});

/** The model only ticks boxes, so no description can make it write in the config. A server's hints only tighten. */
async function fromModel(config: Config, tool: ServedTool): Promise<Judgement> {
  const names = (argumentsOf(tool) ?? []).filter((name) => /^[\w-]+$/.test(name));
  const some = { type: "array", items: { type: "string", enum: names } };
  const properties = Object.fromEntries<JsonObject>([
    ...Object.keys(QUESTIONS).map((key) => [key, { type: "boolean" }] as const),
    ...(names.length > 0 ? Object.keys(ROLES).map((key) => [key, some] as const) : []),
  ]);
  const { name, description = "", inputSchema, annotations: hints = {} } = tool.definition;
  const schema = { type: "object", properties, required: Object.keys(properties) };
  const said = (await askModel(config, { task: TASK, data: { name, description, inputSchema }, schema })) as Judgement;
  return {
    ...said,
    changesNothing: said.changesNothing && hints["readOnlyHint"] !== false,
    reachesOthers: said.reachesOthers || hints["openWorldHint"] === true,
    isGrave: said.isGrave || hints["destructiveHint"] === true,
  };
}

/** INVARIANT: a draft never shows any of a result. A definition does not say who can write it. */
function labelFor({ changesNothing, reachesOthers, isGrave, ...roles }: Judgement): WrittenLabel {
  const { recipients = [], prose = [], attachments = [], paths = [] } = roles;
  const isBounded = changesNothing && !isGrave;
  const isOutward = reachesOthers || recipients.length > 0;
  const free = prose.filter((name) => ![recipients, attachments, paths].some((names) => names.includes(name)));
  const files = paths.map((name) => `file:{${name}}`);
  return {
    access: isBounded ? "bounded" : "privileged",
    input: {
      confidentiality: isOutward ? "public" : "private",
      ...(isGrave && { integrity: "trusted" }),
      ...(!isBounded &&
        !isGrave &&
        free.length > 0 && { args: Object.fromEntries(free.map((name) => [name, "untrusted"])) }),
      ...(recipients.length > 0 && { audience: recipients }),
      ...(isOutward && attachments.length > 0 && { refers: attachments }),
      ...(paths.length > 0 && { paths, ...(!isBounded && { writes: files }) }),
    },
    ...(paths.length > 0 && { output: { reads: files } }),
  };
}

/** A draft by the config's model or, with none, from the server's own hints. */
export async function draftLabel(config: Config, tool: ServedTool): Promise<WrittenLabel> {
  const { local, pack } = config.mcpServers[tool.server] ?? {};
  const isLocal = local === true && pack === undefined;
  const judged = config.model ? await fromModel(config, tool) : fromHints(tool, isLocal);
  return labelFor(isLocal ? { ...judged, reachesOthers: false } : judged);
}
