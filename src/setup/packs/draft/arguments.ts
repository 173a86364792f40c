// What each argument of a tool holds, going by its name, its schema and its description.
import { isList, type JsonObject } from "../../../core/json/json.ts";
import { branches, declaredItems, declaredKeys, spelledOut } from "../../../core/json/subschemas.ts";
import type { ToolDefinition } from "../../../core/tool-definition.ts";
import { CHANGES, hasAny, singular, wordsOf } from "./words.ts";

/** `action` chooses among operations, some of which change something. `name` says which item is meant. */
export type Role = "code" | "url" | "recipient" | "path" | "name" | "content" | "action" | "other";

export interface Argument {
  readonly name: string;
  readonly role: Role;
  /** A schema that requires nothing is more often lazy than lenient, so each of its arguments counts. */
  readonly isRequired: boolean;
  readonly isRequiredBySchema: boolean;
  /** It points at private data that is sent along. */
  readonly isAttachment: boolean;
  /** It is said to be a path on this machine. */
  readonly isAbsolute: boolean;
  /** The words of its name, each in the singular. */
  readonly words: readonly string[];
  readonly description: string;
  /** Where it holds a URL or a recipient, such as `to` or `guests[*].email`. */
  readonly addresses: readonly string[];
}

/** Each is matched against a name's words, in the singular and joined by spaces. */
const CODE = /\b(sql|graphql|command|cmd|script|shell|bash|javascript|js|python|program)( (query|text|string|line))?$/;
const MAYBE_CODE = /\b(query|statement|code|expression|function|pipeline|arg|input|source)$/;
const ADDRESS = /\b(url|uri|href|link|endpoint|webhook|host|hostname|domain|website|remote|bucket)( list)?$/;
const ADDRESSEE = /^(to|b?cc)$|^to (address|email|number|user)|\b(recipient|attendee|guest|invitee|payee|iban)\b/;
const PARTY = /\b(email( address)?|phone( number)?|assignee|reviewer|participant|collaborator|(channel|chat)( id)?)$/;
const PATH = /\b(path|filepath|file|file ?name|dir|directory|folder)$/;
const MAYBE_PATH = /^(source|src|destination|dest|target|attachment)$/;
const NAME = /\b(id|uuid|key|slug|name|title)$/;
const CONTENT =
  /^((new|old|note|page|cell|append|updated) )?(content|text|body|markdown|message|description|comment|subject|summary|note|caption|string|str|replacement|value|row|data|edit|field|record)$/;

const RUNS = /\b(sql|cypher|graphql|shell|bash|javascript|execut\w+|to run|evaluat\w+)\b/i;
const MAX_DEPTH = 3;

/** An argument with any other name cannot stand in a template, or safely in a config. */
export const isPlainName = (name: string): boolean => /^[\w-]+$/.test(name);

const phraseOf = (name: string): string => wordsOf(name).map(singular).join(" ");

/** Whether it can hold a string of the caller's choice, at any depth. */
function holdsText(root: JsonObject, schemas: readonly JsonObject[], depth = 0): boolean {
  const types = schemas.flatMap(({ type }) => (isList(type) ? type : (type ?? [])));
  if (spelledOut(schemas).length > 0) return false;
  if (types.includes("array") && depth < MAX_DEPTH) return holdsText(root, declaredItems(root, schemas), depth + 1);
  return types.length === 0 || types.includes("string") || types.includes("object");
}

function addressRole(name: string, schemas: readonly JsonObject[]): "url" | "recipient" | undefined {
  const hasFormat = (pattern: RegExp) =>
    schemas.some(({ format }) => typeof format === "string" && pattern.test(format));
  if (ADDRESS.test(phraseOf(name)) || hasFormat(/^(ur[il]|iri|hostname)/)) return "url";
  return ADDRESSEE.test(phraseOf(name)) || PARTY.test(phraseOf(name)) || hasFormat(/email/) ? "recipient" : undefined;
}

/** The places in an argument that hold a URL or a recipient, or code. */
function placesIn(root: JsonObject, name: string, path: string, schemas: JsonObject[], depth = 0): [string, Role][] {
  if (!holdsText(root, schemas)) return [];
  const items = declaredItems(root, schemas);
  const inner = (depth < MAX_DEPTH ? [...declaredKeys(root, [...schemas, ...items])] : []).flatMap(([key, ofKey]) =>
    placesIn(root, key, `${path}${items.length > 0 ? "[*]" : ""}.${key}`, ofKey, depth + 1),
  );
  const role = CODE.test(phraseOf(name)) ? "code" : addressRole(name, [...schemas, ...items]);
  return inner.length > 0 ? inner : role ? [[path, role]] : [];
}

function roleOf(tool: ToolDefinition, name: string, schemas: readonly JsonObject[], description: string): Role {
  const phrase = phraseOf(name);
  if (!holdsText(tool.inputSchema, schemas)) {
    const options = spelledOut(schemas).flatMap((it) => (typeof it === "string" ? wordsOf(it).slice(0, 1) : []));
    return /\b(action|operation|method|op|command)$/.test(phrase) && hasAny(options, CHANGES) ? "action" : "other";
  }
  if (MAYBE_CODE.test(phrase) && RUNS.test(`${description} ${wordsOf(tool.name).join(" ")}`)) return "code";
  if (/\b(query|statement)$/.test(phrase) && /sql/i.test(tool.description ?? "")) return "code";
  if (/^(the |an? )?(\w+ ){0,2}url\b/i.test(description)) return "url";
  if (
    PATH.test(phrase) ||
    (MAYBE_PATH.test(phrase) && /\b(path|file|note)s?\b/i.test(description || wordsOf(tool.name).join(" ")))
  )
    return "path";
  if (NAME.test(phrase)) return "name";
  if (!CONTENT.test(phrase)) return "other";
  // `note` may be the note's text, or say which note is meant.
  return /^(the )?(\w+ )?(name|title|id|path)\b/i.test(description) ? "name" : "content";
}

export function argumentsIn(tool: ToolDefinition): Argument[] {
  const root = tool.inputSchema;
  const top = branches(root, [root]);
  const required = top.flatMap((schema) => (isList(schema["required"]) ? schema["required"] : []));
  return [...declaredKeys(root, top)].map(([name, schemas]) => {
    const description = schemas.map((it) => it["description"]).find((it) => typeof it === "string") ?? "";
    const places = placesIn(root, name, name, schemas);
    const found = (["code", "recipient", "url"] as const).find((it) => places.some(([, role]) => role === it));
    const role = found ?? roleOf(tool, name, schemas, description);
    const addresses = role === "url" || role === "recipient" ? places.map(([place]) => place) : [];
    return {
      name,
      role,
      description,
      isAttachment: phraseOf(name).includes("attachment") && role !== "name",
      isAbsolute: /^(?!.*relative).*\b(absolute|local file)/is.test(`${phraseOf(name)} ${description}`),
      isRequiredBySchema: required.includes(name),
      isRequired: required.length === 0 || required.includes(name),
      words: wordsOf(name).map(singular),
      addresses: role === "url" && addresses.length === 0 ? [name] : addresses,
    };
  });
}

/** Whether an argument names who gets the call, and not just someone whom it is about, as `assignee` does. */
export const isAddressee = ({ addresses }: Argument): boolean =>
  addresses.some((place) => place.split(".").some((part) => ADDRESSEE.test(phraseOf(part))));
