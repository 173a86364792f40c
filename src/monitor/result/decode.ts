import { patternOf } from "../../policy/patterns.ts";
import type { ParseRule, WrittenLabel } from "../../policy/label-schema.ts";
import { isList, isObject, isTooDeep, parseJson, type Json, type JsonObject } from "../../core/json/json.ts";
import { selectAll } from "../../core/json/jsonpath.ts";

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
export function jsonIn(text: string): Json | undefined {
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

export const errorCode = ({ output }: WrittenLabel, result: JsonObject): string | undefined =>
  firstMatch(output?.errors, result) ?? (result["isError"] ? "UPSTREAM_ERROR" : undefined);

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
