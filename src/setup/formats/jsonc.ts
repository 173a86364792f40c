import { createScanner, findNodeAtLocation, parseTree, printParseErrorCode, visit } from "jsonc-parser";
import type { Node, ParseError } from "jsonc-parser";
import { isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import { cut, lineEnding, unreadable, type Format, type Path } from "./format.ts";

// jsonc-parser's own `modify` drops the comments beside a removed key and reformats its neighbours.

const OPTIONS = { allowTrailingComma: true, allowEmptyContent: true };

/** A space in place of the byte-order mark keeps every offset. */
const treeOf = (text: string, errors: ParseError[] = []) => parseTree(text.replace(/^\uFEFF/, " "), errors, OPTIONS);
const lineAt = (text: string, offset: number) => text.slice(0, offset).split(/\r\n|\r|\n/).length;
const endOf = (node: Node) => node.offset + node.length;
const splice = (text: string, at: number, added: string) => text.slice(0, at) + added + text.slice(at);

function parse(text: string, file: string): JsonObject {
  const errors: ParseError[] = [];
  const root = treeOf(text, errors);
  if (errors[0]) {
    const problem = printParseErrorCode(errors[0].error).replace(/\B[A-Z]/g, " $&");
    throw unreadable(file, lineAt(text, errors[0].offset), `not valid JSON (${problem.toLowerCase()})`);
  }
  const read = (node: Node): Json => {
    if (node.type === "array") return (node.children ?? []).map(read);
    if (node.type !== "object") return node.value as Json;
    const parts = new Map<string, Json>();
    for (const [key, value] of (node.children ?? []).map((property) => property.children as [Node, Node])) {
      const name = key.value as string;
      // An edit would change one of the two, and the client would read the other.
      if (parts.has(name) && value.type === "object") {
        throw unreadable(file, lineAt(text, key.offset), `the key ${JSON.stringify(name)} appears a second time`);
      }
      parts.set(name, read(value));
    }
    return Object.fromEntries(parts);
  };
  const value = root ? read(root) : {};
  if (!isObject(value)) throw unreadable(file, lineAt(text, root?.offset ?? 0), "a JSON object was expected");
  return value;
}

function commaAfter(text: string, node: Node | undefined): number | undefined {
  if (!node) return undefined;
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function remove(text: string, member: Node): string {
  const source = text.slice(member.offset, endOf(member));
  const comments: string[] = [];
  visit(`{${member.type === "property" ? "" : '"":'}${source}}`, {
    onComment: (offset, length) => {
      const from = offset - (member.type === "property" ? 1 : 4);
      comments.push(source.slice(from, from + length));
    },
  });
  const withoutComma = (all: string, at?: number) => (at === undefined ? all : all.slice(0, at) + all.slice(at + 1));
  const following = commaAfter(text, member);
  if (following !== undefined) return cut(withoutComma(text, following), member.offset, endOf(member), comments);
  const siblings = member.parent?.children ?? [];
  const preceding = commaAfter(text, siblings[siblings.indexOf(member) - 1]);
  return withoutComma(cut(text, member.offset, endOf(member), comments), preceding);
}

function indentAt(text: string, offset: number): string {
  const start = Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
  return /^[ \t]*/.exec(text.slice(start, offset))?.[0] ?? "";
}

const indentUnit = (text: string) => /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";

const written = (text: string, value: Json, indent: string) =>
  JSON.stringify(value, null, indentUnit(text)).replaceAll("\n", lineEnding(text) + indent);

function append(text: string, parent: Node, key: string | number, value: Json): string {
  const outer = indentAt(text, parent.offset);
  const indent = outer + indentUnit(text);
  const last = parent.children?.at(-1);
  const trailing = commaAfter(text, last) !== undefined;
  const close = endOf(parent) - 1;
  // After any comment, so that the comment stays on the line that it is about.
  const at = text.slice(0, close).trimEnd().length;
  const eol = lineEnding(text);
  const name = typeof key === "string" ? `${JSON.stringify(key)}: ` : "";
  const closing = /[\r\n]/.test(text.slice(at, close)) ? "" : eol + outer;
  const added = splice(text, at, eol + indent + name + written(text, value, indent) + (trailing ? "," : "") + closing);
  return last && !trailing ? splice(added, endOf(last), ",") : added;
}

function set(text: string, path: Path, value: Json | undefined): string {
  const root = treeOf(text);
  const eol = lineEnding(text);
  if (!root) return value === undefined ? text : set(`${text}${text.trim() && eol}{}${eol}`, path, value);
  const node = findNodeAtLocation(root, [...path]);
  if (value === undefined) return node ? remove(text, node.parent?.type === "property" ? node.parent : node) : text;
  if (node) {
    return text.slice(0, node.offset) + written(text, value, indentAt(text, node.offset)) + text.slice(endOf(node));
  }
  const key = path.at(-1) ?? "";
  const parent = findNodeAtLocation(root, path.slice(0, -1));
  if (parent?.type === (typeof key === "string" ? "object" : "array")) return append(text, parent, key, value);
  return set(text, path.slice(0, -1), typeof key === "string" ? { [key]: value } : [value]);
}

export const jsonc: Format = { parse, set };
