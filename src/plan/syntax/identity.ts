// What makes two texts the same plan: all that the parser keeps, less how it was typed.
import type { AnyNode } from "acorn";
import { asLong } from "../../core/json/long.ts";
import { parse } from "./parse.ts";

const TYPING = new Set(["start", "end", "loc", "raw", "directive", "shorthand"]);

// With its type, since JSON has no infinity and no BigInt.
const constant = (value: unknown) => `${typeof value} ${String(value)}`;

function essence(field: string, part: unknown): unknown {
  if (TYPING.has(field)) return undefined;
  if (Array.isArray(part)) return part.filter((item: AnyNode | null) => item?.type !== "EmptyStatement");
  const node = part as AnyNode | null | undefined;
  switch (node?.type) {
    case "Literal":
      return node.regex ?? asLong(node.raw ?? "") ?? constant(node.value);
    case "TemplateLiteral": {
      const text = node.expressions.length === 0 ? node.quasis[0]?.value.cooked : undefined;
      return typeof text === "string" ? constant(text) : node;
    }
    case "Property":
      return !node.computed && node.key.type === "Identifier" ? { ...node, key: constant(node.key.name) } : node;
    default:
      return part;
  }
}

/** The same for code that differs only in spacing, comments, quotes, semicolons, parentheses or a fence. */
export const identityOf = (code: string): string => JSON.stringify(parse(code), essence);
