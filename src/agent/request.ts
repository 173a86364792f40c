import * as z from "zod";
import { fill, parseHandle } from "../core/handles.ts";
import { isList, isObject, parseJson, withoutLongs, type Json, type JsonObject } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { entriesOf } from "../core/parts.ts";
import { Refusal } from "../core/refusal.ts";
import { labelOf, partsOf, plainArgs, type Args, type Labelled } from "../core/value.ts";
import { piecesOf, type Job, type Piece } from "../monitor/queries.ts";
import type { Monitor, Turn } from "../monitor/types.ts";
import { QUERY_LLM_STRUCTURED } from "./definitions.ts";

const EXPECTED = {
  prompt: "text that is not empty",
  json_schema: "a JSON Schema object",
  tools: "a list of tool names",
  each: "a handle to a list, such as {{h_x.messages}}, or to an object, whose items are { key, value }",
  after: "the handle of an earlier answer",
  show: "true or false",
} as const;

const bad = (argument: keyof typeof EXPECTED) =>
  new Refusal("BAD_ARGUMENTS", `${argument} must be ${EXPECTED[argument]}.`, "Correct it and call again.", {
    argument,
  });

const toolNames = z.array(z.string()).nullish();

function parseOptions(tool: string, { json_schema: written, tools }: JsonObject): Pick<Job, "schema" | "tools"> {
  const names = toolNames.safeParse(tools);
  if (!names.success) throw bad("tools");
  if (tool !== QUERY_LLM_STRUCTURED.name) return { tools: names.data ?? undefined };
  // Some models can only write an open object as a string.
  const schema = typeof written === "string" ? parseJson(written) : written;
  if (!isObject(schema)) throw bad("json_schema");
  return { schema: withoutLongs(schema, "double"), tools: names.data ?? undefined };
}

function checkList(each: Labelled | undefined): Labelled | undefined {
  const list = each && entriesOf(each);
  if (list && !isList(list.value)) throw bad("each");
  return list;
}

/** Models fill in options that they do not want. */
const isGiven = (value: Json | undefined) => value !== undefined && value !== null && value !== "";

/** Whether the caller wants the answer put before the person as well. */
export function wantsShown(show: Json | undefined): boolean {
  if (isGiven(show) && typeof show !== "boolean") throw bad("show");
  return show === true;
}

/** The handle of one field of an answer names that answer too. */
async function earlierAnswer(monitor: Monitor, turn: Turn, handle: Json | undefined): Promise<Labelled | undefined> {
  if (!isGiven(handle)) return undefined;
  if (typeof handle !== "string") throw bad("after");
  const part = await monitor.resolve(turn, handle);
  return part.labels.conversation ? part : monitor.resolve(turn, parseHandle(handle).id);
}

/** From the planner's own arguments. Handles expand in `prompt`, `each` and `after`, and nowhere else. */
export async function jobFromPlanner(monitor: Monitor, turn: Turn, tool: string, args: JsonObject): Promise<Job> {
  const { prompt: text, each: list = null } = args;
  if (typeof text !== "string" || text.trim() === "") throw bad("prompt");
  const options = { ...parseOptions(tool, args), after: await earlierAnswer(monitor, turn, args["after"]) };

  const prompt = fill(text, await monitor.lookup(turn, text));

  if (!isGiven(list)) return { tool, prompt, ...options };
  const each =
    typeof list === "string" ? monitor.resolve(turn, list) : monitor.expand(turn, { list }).then((it) => it["list"]);
  return { tool, prompt, ...options, each: checkList(await each) };
}

/** From a plan's labelled arguments, in which no handle expands. The prompt may be a list of pieces. */
export function jobFromPlan(tool: string, args: Args): Job {
  const { prompt, each, after, ...rest } = args;
  if (!prompt || !isGiven(prompt.value)) throw bad("prompt");
  wantsShown(rest["show"]?.value);
  for (const argument of ["json_schema", "tools"] as const) {
    const given = rest[argument];
    // An outsider who wrote the options of an enum could speak to the planner through the answer.
    if (given && isUntrusted(labelOf(given.labels))) {
      throw new Refusal(
        "UNTRUSTED_ARGUMENT",
        `${argument} came from untrusted data.`,
        "Write it yourself, with no handle.",
        { argument },
      );
    }
  }
  return {
    tool,
    prompt: isList(prompt.value) ? partsOf(prompt).flatMap(piecesOf) : piecesOf(prompt),
    madeFrom: [prompt, ...Object.values(rest), ...(after ? [after] : [])],
    ...parseOptions(tool, plainArgs(rest)),
    each: checkList(isGiven(each?.value) ? each : undefined),
    after: isGiven(after?.value) ? after : undefined,
  };
}

const ITEM = /(\{\{ *item\b[^{}]{0,500}\}\})/;

/** The prompt for one item of `each`. A prompt that does not place the item gets it at the end. */
export function withItem(prompt: readonly Piece[], item: Labelled): Piece[] {
  if (!prompt.some((piece) => typeof piece === "string" && ITEM.test(piece))) return [...prompt, "\n\n", item];
  // Cut at each `{{item…}}` first: any other handle that is still in the caller's words is a plan's plain text.
  const place = (text: string, index: number) => (index % 2 === 1 ? fill(text, () => item) : [text]);
  return prompt.flatMap((piece) => (typeof piece === "string" ? piece.split(ITEM).flatMap(place) : [piece]));
}

/** A path that some items lack fails only those. One that all lack is a slip, and the caller is told. */
export function checkItemPaths(prompt: readonly Piece[], items: readonly Labelled[]): void {
  for (const [index, item] of items.entries()) {
    try {
      return void withItem(prompt, item);
    } catch (error) {
      if (index === items.length - 1) throw error;
    }
  }
}
