import { stringify } from "smol-toml";
import { getStaticTOMLValue, ParseError, parseTOML, type AST } from "toml-eslint-parser";
import type { Json, JsonObject } from "../../core/json/json.ts";
import { cut, lineEnding, objectAt, unreadable, type Format, type Path } from "./format.ts";

const treeOf = (text: string) => parseTOML(text.replace(/^\uFEFF/, " "), { tomlVersion: "1.1" });

function parse(text: string, file: string): JsonObject {
  try {
    return getStaticTOMLValue(treeOf(text)) as JsonObject;
  } catch (error) {
    if (error instanceof ParseError) throw unreadable(file, error.lineNumber, "not valid TOML");
    throw error;
  }
}

const startsWith = (path: Path, start: Path) => start.every((step, index) => path[index] === step);

/** Every table header and assignment, with its full key. */
function statements(tree: AST.TOMLProgram): { path: Path; range: readonly [number, number]; assigns: boolean }[] {
  const assignment = (table: Path, { key, range }: AST.TOMLKeyValue) => ({
    path: [...table, ...getStaticTOMLValue(key)],
    range,
    assigns: true,
  });
  return tree.body[0].body.flatMap((node) => {
    if (node.type === "TOMLKeyValue") return [assignment([], node)];
    const closing = tree.tokens.filter((token) => token.range[0] >= node.key.range[1]);
    const end = closing[node.kind === "array" ? 1 : 0]?.range[1] ?? node.range[1];
    const header = { path: node.resolvedKey, range: [node.range[0], end] as const, assigns: false };
    return [header, ...node.body.map((part) => assignment(node.resolvedKey, part))];
  });
}

function remove(text: string, path: Path): string {
  const tree = treeOf(text);
  const commentsIn = (from: number, to: number) =>
    tree.comments.filter(({ range }) => range[0] > from && range[1] <= to).map(({ range }) => text.slice(...range));
  return statements(tree)
    .filter((statement) => startsWith(statement.path, path))
    .reduceRight((rest, { range: [from, to], assigns }) => {
      const shorter = cut(rest, from, to, commentsIn(from, to));
      // The blank line that set a table apart goes with it.
      const gap = assigns ? undefined : /(?<=\n)\r?\n$/.exec(shorter.slice(0, from))?.[0];
      return gap && /^(\r?\n|$)/.test(shorter.slice(from))
        ? cut(shorter, from - gap.length, from - gap.length)
        : shorter;
    }, text);
}

function append(text: string, path: Path, value: Json): string {
  const eol = lineEnding(text);
  const table = stringify(path.reduceRight<Json>((inner, key) => ({ [key]: inner }), value));
  const gap = text.trim() === "" || /\n\r?\n$/.test(text) ? "" : text.endsWith("\n") ? eol : eol + eol;
  return text + gap + table.trimEnd().replaceAll("\n", eol) + eol;
}

/** Sets whole tables only, and writes them at the end. */
function set(text: string, path: Path, value: Json | undefined): string {
  const parent = path.slice(0, -1);
  const isInline = statements(treeOf(text)).some((it) => it.assigns && startsWith(parent, it.path));
  // An inline table is closed to additions, so its members become tables of their own first.
  const open = isInline
    ? Object.entries(objectAt(parse(text, ""), parent)).reduce(
        (all, [key, member]) => append(all, [...parent, key], member),
        remove(text, parent),
      )
    : text;
  return value === undefined ? remove(open, path) : append(remove(open, path), path, value);
}

export const toml: Format = { parse, set };
