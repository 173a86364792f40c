import { closest } from "fastest-levenshtein";
import {
  findNodeAtLocation,
  getNodeValue,
  parseTree,
  printParseErrorCode,
  type Node,
  type ParseError,
} from "jsonc-parser";
import { readFileSync, statSync } from "node:fs";
import type * as z from "zod";
import type { Json } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { fromSetup } from "../core/known-words.ts";

export type KeyPath = readonly (string | number)[];

/** Settings, and a way to blame a place in them. */
export interface Source {
  readonly value: Json;
  /** An error that names the file, the line and the key. */
  fault(at: KeyPath, problem: string): Refusal;
}

const MAX_BYTES = 8 * 1024 * 1024;

/** A refusal, since a hook that cannot load the config tells the planner why it blocks. */
const badConfig = (message: string, next = "Correct it, and start again.") =>
  new Refusal("BAD_CONFIG", fromSetup(message), fromSetup(next));

const keyName = (at: KeyPath): string =>
  at
    .map((key) =>
      typeof key === "number" ? `[${key}]` : /^[\w$*-]+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
    )
    .join("")
    .replace(/^\./, "") || "the top level";

/** Settings that a program gave as an object. */
export const sourceOf = (value: Json, name: string): Source => ({
  value,
  fault: (at, problem) => badConfig(`${name}: ${keyName(at)}: ${problem}`),
});

function repeatedKey(node: Node): Node | undefined {
  const seen = new Set<unknown>();
  for (const child of node.children ?? []) {
    const key = node.type === "object" ? child.children?.[0] : undefined;
    if (key && seen.size === seen.add(key.value).size) return key;
    const inner = repeatedKey(child);
    if (inner) return inner;
  }
  return undefined;
}

function readText(file: string): string {
  try {
    if (statSync(file).size > MAX_BYTES) throw new Error("it is over 8 MB");
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(file));
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    if (code === "ENOENT") throw badConfig(`${file} does not exist.`, "Check the path, or run `sheepfold init`.");
    throw badConfig(`${file} cannot be read: ${message}`, "It must be a readable file, saved as UTF-8.");
  }
}

function treeOf(file: string, text: string, errors: ParseError[]): Node | undefined {
  try {
    return parseTree(text, errors, { allowTrailingComma: true });
  } catch {
    // The parser reports faults and does not throw them, so this is its stack running out.
    throw badConfig(`${file} is nested too deeply.`);
  }
}

/** Reads JSON with comments and trailing commas. No message quotes a value, which could be a secret. */
export function readJsonc(file: string): Source {
  const text = readText(file);
  const place = (offset: number) => `${file}:${text.slice(0, offset).split(/\r\n?|\n/).length}`;
  const errors: ParseError[] = [];
  const tree = treeOf(file, text, errors);
  const [error] = errors;
  if (error || !tree) {
    const problem = error
      ? printParseErrorCode(error.error)
          .replace(/\B[A-Z]/g, " $&")
          .toLowerCase()
      : "it is empty";
    throw badConfig(`${place(error?.offset ?? 0)}: not valid JSON: ${problem}`);
  }
  const repeated = repeatedKey(tree);
  if (repeated) throw badConfig(`${place(repeated.offset)}: the key "${repeated.value}" is given twice`);
  const nearest = (at: KeyPath): Node => findNodeAtLocation(tree, [...at]) ?? nearest(at.slice(0, -1));
  return {
    value: getNodeValue(tree) as Json,
    fault(at, problem) {
      const node = nearest(at);
      return badConfig(
        `${place((node.parent?.type === "property" ? node.parent : node).offset)}: ${keyName(at)}: ${problem}`,
      );
    },
  };
}

export const didYouMean = (name: string, valid: readonly string[]): string =>
  valid.length > 0 ? `; did you mean "${closest(name, valid)}"?` : "";

/** Checks settings against a schema, and throws the first fault. An unknown key comes first: it often causes the rest. */
export function check<T>(source: Source, schema: z.ZodType<T>, value: unknown = source.value): T {
  const result = schema.safeParse(value, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `unknown key${didYouMean(issue.keys[0] ?? "", Object.keys((issue.inst as z.ZodObject).shape))}`
        : undefined,
  });
  if (result.success) return result.data;
  const { issues } = result.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? issues[0];
  const at = [...(issue?.path ?? []), ...(issue?.code === "unrecognized_keys" ? issue.keys.slice(0, 1) : [])];
  const message = issue?.code === "invalid_key" ? issue.issues[0]?.message : issue?.message;
  throw source.fault(at as KeyPath, message ?? "is not valid");
}
