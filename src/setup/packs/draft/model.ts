// A model's opinion of a tool. It only ticks boxes, so no description can make it write in the config.
import { askModel } from "../../../agent/standalone.ts";
import type { JsonObject } from "../../../core/json/json.ts";
import type { Config } from "../../../policy/schema.ts";
import { isPlainName, type Argument } from "./arguments.ts";
import { judge, mustChange, mustSendOut, possibleContent, type Judgement } from "./judge.ts";
import type { Server, Tool } from "./server.ts";

const QUESTIONS = {
  changesNothing: "it only reads",
  reachesOthers: "anyone but the user could see its arguments, or what it writes",
  isGrave: "it pays, deletes, shares access or runs code",
};

const ROLES = {
  recipients: "hold the email address or URL of whoever receives the call",
  prose: "are free text that is only stored or delivered, and never run or used as a name",
  attachments: "point at private data that is sent along",
  paths: "are absolute paths of files on the user's machine",
};

type Opinion = Record<keyof typeof QUESTIONS, boolean> & Partial<Record<keyof typeof ROLES, string[]>>;

const TASK = [
  "Classify the MCP tool that is defined below.",
  ...Object.entries(QUESTIONS).map(([key, meaning]) => `${key}: whether ${meaning}.`),
  ...Object.entries(ROLES).map(([key, meaning]) => `${key}: the arguments that ${meaning}.`),
].join("\n");

async function opinionOf(config: Config, { args, definition }: Tool): Promise<Opinion> {
  const names = args.map(({ name }) => name).filter(isPlainName);
  const some = { type: "array", items: { type: "string", enum: names } };
  const properties = Object.fromEntries<JsonObject>([
    ...Object.keys(QUESTIONS).map((key) => [key, { type: "boolean" }] as const),
    ...(names.length > 0 ? Object.keys(ROLES).map((key) => [key, some] as const) : []),
  ]);
  const { name, description = "", inputSchema } = definition;
  const schema = { type: "object", properties, required: Object.keys(properties) };
  return (await askModel(config, { task: TASK, data: { name, description, inputSchema }, schema })) as Opinion;
}

/** The model may give a role to an argument that has none, and take none away. */
function withRoles(argument: Argument, { recipients, attachments, paths }: Opinion): Argument {
  const { name, role } = argument;
  const isAttachment = argument.isAttachment || attachments?.includes(name) === true;
  if (role !== "other") return { ...argument, isAttachment };
  if (recipients?.includes(name)) return { ...argument, role: "recipient", addresses: [name] };
  return paths?.includes(name) ? { ...argument, role: "path", isAbsolute: true } : { ...argument, isAttachment };
}

/** Throws a `Refusal` if the model gives no answer. */
export async function judgeWithModel(config: Config, server: Server, given: Tool): Promise<[Tool, Judgement]> {
  const said = await opinionOf(config, given);
  const tool = { ...given, args: given.args.map((it) => withRoles(it, said)) };
  const sendsOut =
    mustSendOut(tool) || (!server.isSetLocal && (said.reachesOthers || tool.hints["openWorldHint"] === true));
  if (said.isGrave || judge(server, tool).effect === "grave") return [tool, { effect: "grave", sendsOut, content: [] }];
  if (said.changesNothing && !mustChange(tool)) return [tool, { effect: "reads", sendsOut, content: [] }];
  const content = possibleContent(tool).filter((name) => said.prose?.includes(name));
  return [tool, { effect: "changes", sendsOut, content }];
}
