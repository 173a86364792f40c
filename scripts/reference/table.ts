// Markdown tables whose rows come from the code, and whose sentences come from the other files here.
import * as z from "zod";

/** A sentence for each name. */
export type Meanings = Readonly<Record<string, string>>;

interface Schema {
  readonly properties?: Record<string, Schema>;
  readonly additionalProperties?: Schema | boolean;
  readonly items?: Schema;
  readonly anyOf?: Schema[];
  readonly required?: string[];
  readonly enum?: unknown[];
  readonly default?: unknown;
}

export const code = (text: unknown): string => `\`${String(text)}\``;

export function table(heads: string[], rows: string[][]): string {
  const line = (cells: string[]) => `| ${cells.map((cell) => cell.replaceAll("|", "\\|")).join(" | ")} |`;
  return [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}

/** Throws unless the sentences are for exactly these names. */
export function requireSame(names: readonly string[], meanings: Meanings): void {
  const missing = names.filter((name) => !Object.hasOwn(meanings, name));
  const stale = Object.keys(meanings).filter((name) => !names.includes(name));
  if (missing.length > 0) throw new Error(`scripts/reference/ has no sentence for ${missing.join(", ")}.`);
  if (stale.length > 0) throw new Error(`scripts/reference/ describes what is gone: ${stale.join(", ")}.`);
}

/** The object that a schema describes, also where that is a list's item, a record's value or a union's branch. */
function objectIn(schema: Schema): Schema | undefined {
  if (schema.properties) return schema;
  const inner = [schema.items, schema.additionalProperties, ...(schema.anyOf ?? [])];
  return inner.map((it) => (typeof it === "object" ? objectIn(it) : undefined)).find(Boolean);
}

interface Key {
  readonly name: string;
  readonly schema: Schema;
  readonly isRequired: boolean;
}

/** An object that has no sentence of its own gives a row for each of its keys. */
function keysOf(schema: Schema, meanings: Meanings, prefix = ""): Key[] {
  const { properties = {}, required = [] } = objectIn(schema) ?? {};
  return Object.entries(properties).flatMap(([key, inner]) => {
    const name = prefix + key;
    if (!Object.hasOwn(meanings, name) && objectIn(inner)) return keysOf(inner, meanings, `${name}.`);
    return [{ name, schema: inner, isRequired: required.includes(key) }];
  });
}

function meaningOf({ name, schema }: Key, meaning: string): string {
  const unnamed = Object.keys(objectIn(schema)?.properties ?? {}).filter((key) => !meaning.includes(code(key)));
  const pointsOn = meaning.includes("](");
  if (unnamed.length > 0 && !pointsOn) throw new Error(`The sentence for ${name} leaves out ${unnamed.join(", ")}.`);
  const isComplete = (schema.enum ?? []).every((value) => meaning.includes(code(value)));
  return isComplete ? meaning : `${meaning} One of ${schema.enum?.map(code).join(", ")}.`;
}

const MB = 2 ** 20;

function defaultOf({ name, schema: { default: value }, isRequired }: Key): string {
  if (value === undefined) return isRequired ? "Required" : "";
  if (typeof value === "number") return name.endsWith("Bytes") ? `${value / MB} MB` : value.toLocaleString("en-US");
  if (typeof value !== "object") return code(value);
  return Object.keys(value ?? {}).length > 0 ? code(JSON.stringify(value)) : "";
}

/** The keys of the object at `path`, in the schema's order, with their defaults if any has one. */
export function keyTable(root: z.ZodType, path: string[], meanings: Meanings): string {
  let schema = z.toJSONSchema(root, { io: "input" }) as Schema;
  for (const key of path) schema = objectIn(schema)?.properties?.[key] ?? {};
  const keys = keysOf(schema, meanings);
  requireSame(
    keys.map(({ name }) => name),
    meanings,
  );
  const rows = keys.map((key) => [code(key.name), meaningOf(key, meanings[key.name] ?? ""), defaultOf(key)]);
  const width = rows.some((row) => row[2]) ? 3 : 2;
  return table(
    ["Key", "Meaning", "Default"].slice(0, width),
    rows.map((row) => row.slice(0, width)),
  );
}
