// Finds the data, and any error, in what a tool returned.
import {
  isList,
  isObject,
  isText as isPlainText,
  isTooDeep,
  parseJson,
  wrapperKey,
  type Json,
  type JsonObject,
} from "../json/json.ts";
import { selectAll } from "../json/jsonpath.ts";
import { patternOf } from "../text/patterns.ts";
import type { ParseRule, ReplyRules } from "./rules.ts";

/** An error's code is told from its start. */
const ERROR_PREFIX = 4096;

export const groupNames = ({ as, pattern }: ParseRule): string[] =>
  as === "records" && pattern !== undefined ? Object.keys(patternOf(pattern).namedGroups()) : [];

export const isText = (block: Json): block is JsonObject & { text: string } =>
  isObject(block) && block["type"] === "text" && typeof block["text"] === "string";

export const blocksOf = ({ content }: JsonObject): readonly Json[] => (isList(content) ? content : []);

export const textIn = (result: JsonObject): string =>
  blocksOf(result)
    .filter(isText)
    .map((block) => block.text)
    .join("\n");

/** The one block of a result that embeds a text, and that text. */
export function embeddedIn(result: JsonObject): { block: Json; text: string } | undefined {
  const found = blocksOf(result).flatMap((block) => {
    const [text] = isObject(block) && block["type"] === "resource" ? selectAll(block, "$.resource.text") : [];
    return typeof text === "string" ? [{ block, text }] : [];
  });
  return found.length === 1 ? found[0] : undefined;
}

/** The value that a text holds, if it is JSON of a depth that the kernel takes. */
function jsonIn(text: string): Json | undefined {
  // Most text is prose, and a failed parse costs an exception.
  const value = /^\s*(?:[[{"]|(?:-?[\d.eE+-]+|true|false|null)\s*$)/.test(text) ? parseJson(text) : undefined;
  return value === undefined || isTooDeep(value) ? undefined : value;
}

/** The name of the first pattern that a result's text starts with. */
export function firstMatch(patterns: Readonly<Record<string, string>> = {}, result: JsonObject): string | undefined {
  const all = Object.entries(patterns);
  const start = all.length > 0 ? textIn(result).slice(0, ERROR_PREFIX) : "";
  return all.find(([, pattern]) => patternOf(pattern).matcher(start).lookingAt())?.[0];
}

/** Where the server flags its failures, a text that only looks like one, such as a log file, is content. */
export function errorCode({ errors, setsIsError }: ReplyRules, result: JsonObject): string | undefined {
  if (result["isError"]) return firstMatch(errors, result) ?? "UPSTREAM_ERROR";
  return setsIsError ? undefined : firstMatch(errors, result);
}

/** The data is `structuredContent`, else the text, parsed when it is JSON. */
export function dataIn(result: JsonObject): { value: Json; text?: string } {
  const [structured, text] = [result["structuredContent"], textIn(result)];
  // Many servers only wrap their text, as `{ content }` or `{ result }`. A copy of a file must not hold the wrapper.
  if (structured !== undefined)
    return { value: structured, ...(wrapperKey(structured, text) !== undefined && { text }) };
  const value = jsonIn(text) ?? text;
  // A number that does not survive parsing, such as a long id, stays as it was written.
  if (typeof value === "number" && String(value) !== text.trim()) return { value: text };
  return typeof value === "string" ? { value: isPlainText(value) ? value : text } : { value, text };
}

function* records(rule: ParseRule, text: string): Generator<void, Json | undefined> {
  const names = groupNames(rule);
  const matcher = patternOf(rule.pattern ?? "").matcher(text);
  const found: Json[] = [];
  while (matcher.find()) {
    found.push(Object.fromEntries(names.map((name) => [name, matcher.group(name)]).filter(([, it]) => it !== null)));
    yield;
  }
  return found.length > 0 ? found : undefined;
}

/** The data in a result's prose. Undefined where the rule does not fit it. It yields wherever it can pause. */
export function* parsed(rule: ParseRule, result: JsonObject): Generator<void, Json | undefined> {
  const whole = textIn(result);
  const [text] = rule.from ? selectAll(result["structuredContent"] ?? jsonIn(whole) ?? null, rule.from) : [whole];
  if (typeof text !== "string") return undefined;
  if (text === rule.empty) return [];
  if (rule.as === "records") return yield* records(rule, text);
  if (rule.as === "lines") return text.split(/\r?\n/).filter(Boolean);
  if (rule.pattern === undefined) return jsonIn(text);
  const matcher = patternOf(rule.pattern).matcher(text);
  return matcher.find() ? jsonIn(matcher.group(Math.min(1, matcher.groupCount())) ?? "") : undefined;
}
