import { RE2JS } from "re2js";
import * as z from "zod";
import type { JsonObject } from "../core/json/json.ts";
import { parseJsonPath } from "../core/json/jsonpath.ts";
import { INTEGRITIES } from "../core/label.ts";

const integrity = z.enum(INTEGRITIES);
const confidentiality = z.enum(["public", "private"]);
const access = z.enum(["bounded", "privileged"]);
const names = z.array(z.string().min(1));
const jsonPath = z.string().refine((path) => parseJsonPath(path) !== undefined, {
  error: "is not a supported JSONPath; use $, .key, ['key'], [n], [*] and .*",
});
const pattern = z.string().refine(compiles, { error: "is not a linear-time (RE2) regular expression" });

function compiles(source: string): boolean {
  try {
    return Boolean(RE2JS.compile(source));
  } catch {
    return false;
  }
}

const field = z
  .strictObject({
    integrity,
    confidentiality: confidentiality.optional(),
    /** Replaces the item's readers, for a part that comes from somewhere else. `$` is that part. */
    readers: names.optional(),
    schema: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).optional(),
    /** It is trusted where its siblings have these values. Only for siblings that the service itself writes. */
    trustedIf: z
      .record(z.string(), z.union([z.string(), z.number(), z.boolean()]))
      .refine((it) => Object.keys(it).length > 0, { error: "must name a sibling" })
      .optional(),
  })
  .refine((it) => (it.integrity === "untrusted" && !it.trustedIf) || it.schema !== undefined, {
    error: 'needs a "schema", because it is better than untrusted',
  });

/** Turns prose into data. The parsed data replaces the whole result. */
const parse = z
  .strictObject({
    /** Where the text is. Default: the result's text. */
    from: jsonPath.optional(),
    /** `json`: the text, or the pattern's first group. `lines`: a list. `records`: a list of the named groups. */
    as: z.enum(["json", "lines", "records"]),
    pattern: pattern.optional(),
    /** Text that stands for an empty list. */
    empty: z.string().optional(),
    /** Whether outsiders can write the delimiter. Default: true, except for `json`. */
    forgeable: z.boolean().optional(),
    /** A forged item can hold nothing that an outsider could not put in a real one, so `picks` may name any. */
    openPicks: z.boolean().optional(),
  })
  .refine((it) => it.as !== "records" || it.pattern !== undefined, { error: 'needs a "pattern" with named groups' });

/** A resource is a template such as `file:{path}`; `/` nests. `from` names the read whose label a move carries along. */
const write = z.union([
  z.string(),
  z.strictObject({
    resource: z.string(),
    from: z.strictObject({ tool: z.string(), args: z.record(z.string(), z.string()) }).optional(),
    /** Resources whose marks it brings along, as a renamed note does. */
    carries: names.optional(),
    /** A list argument. Each item marks its own resource, which `{$.key}` names, with its own label. */
    each: z.string().min(1).optional(),
    /** Arguments that end up only inside the resource, and never in a name. */
    content: names.optional(),
    /** For a file: the argument with the text that is written, that with the text which it replaces, and a list of such pairs. */
    text: z.strictObject({ new: z.string(), old: z.string().optional(), each: z.string().optional() }).optional(),
    /** With `each`: the key of a list of texts in each item. The server keeps each text apart, and as it is. */
    texts: z.string().min(1).optional(),
    /** Without the arguments that name the resource, the tool writes nothing. */
    optional: z.boolean().optional(),
  }),
]);

/** Globs, or a pattern that the whole value does or does not match. */
const condition = z.union([z.string().min(1), names, z.strictObject({ pattern }), z.strictObject({ except: pattern })]);

const labelCase = z.strictObject({
  /** By argument. `@paths` is every argument in `input.paths`, and `@access` the label's own `access`. */
  when: z.record(z.string(), condition),
  deny: z.boolean().optional(),
  /** How a question starts where this case is met, such as `Erase the page {page_id}`. An empty slot is left out. */
  says: z.string().min(1).optional(),
  access: access.optional(),
  input: z
    .strictObject({ integrity, confidentiality, unaddressed: confidentiality, args: z.record(z.string(), integrity) })
    .partial()
    .optional(),
  output: z
    .strictObject({ integrity, confidentiality, noReaders: z.boolean(), noSources: z.boolean() })
    .partial()
    .optional(),
});

const outputKeys = {
  integrity,
  confidentiality,
  fields: z.record(jsonPath, field),
  /** `from` holds paths below `each`, or typed ids: `slack:{$.channel}` from the item, `slack:{channel}` from an argument. */
  readers: z.strictObject({ each: jsonPath, from: names }),
};

const toolLabelSchema = z
  .strictObject({
    access,
    input: z
      .strictObject({
        integrity,
        args: z.record(z.string(), integrity),
        confidentiality,
        audience: names,
        unaddressed: confidentiality,
        refers: names,
        /** How a question starts, such as `Share {file} with {email}`. The first template whose slots are all filled is used. */
        says: names,
        /** Arguments that are paths on this machine: resolved before cases, writes and reads, and kept off the proxy's files. */
        paths: names,
        /** Argument to listing fields of the same server, each `tool:$.path`. */
        picks: z.record(z.string(), z.array(z.string().regex(/^[^:]+:\$/, { error: "must look like tool:$.path" }))),
        /** An argument in `picks` whose record has a `name`, which must stand in what the planner wrote in `by`. */
        named: z.strictObject({ argument: z.string().min(1), by: z.string().min(1).optional() }),
        writes: z.array(write),
        /** The arguments that name a git repository on this machine and a revision in it. */
        revision: z.strictObject({ repository: z.string().min(1), argument: z.string().min(1) }),
        /** Argument to the name of the file that it goes into, such as `{path}`. Default: every `file:` in `writes`. */
        files: z.record(z.string(), z.string().min(1)),
        /** The arguments of a payment, for standing rules. An outsider may also pick those in `picked`. */
        payment: z.strictObject({
          payee: z.string(),
          amount: z.string(),
          currency: z.string().optional(),
          picked: names.optional(),
        }),
      })
      .partial(),
    output: z
      .strictObject({
        ...outputKeys,
        parse,
        /** The data is the text of the result's embedded resource, where it has one. */
        embedded: z.boolean(),
        /** Code to a pattern that is anchored at the start of the text. A match is an error, with or without `isError`. */
        errors: z.record(z.string().regex(/^[A-Z][A-Z0-9_]*$/, { error: "must be a code like NOT_FOUND" }), pattern),
        /** The server sets `isError` on every failure, so `errors` is not matched against any other result. */
        setsIsError: z.boolean(),
        /** `true`: whatever is not an error is a success. Or the pattern that the text of a success starts with. */
        ok: z.union([z.literal(true), pattern]),
        /** A word for the planner, to the pattern that the text starts with. */
        statuses: z.record(z.string().min(1).max(80), pattern),
        /** How a text that was cut short ends. The first group is the value of `argument` that gives the rest. */
        cut: z.strictObject({ pattern, argument: z.string().min(1) }),
        /** How the text starts. The first group is the hash of what was read, which the view gives as `sha`. */
        sha: pattern,
        /** A place in the result, to the argument that is repeated there. */
        echoes: z.record(
          jsonPath,
          z.string().refine((it) => parseJsonPath(`$.${it}`), { error: "is not an argument" }),
        ),
        /** Where all of the result comes from, for the config's `trusted`: `file:{path}` or a typed id. */
        sources: names,
        /** The same for a page. `pattern` matches all of the text, and its first group is the final address. */
        address: z.strictObject({ pattern, unless: pattern.optional() }),
        /** What a question calls the result, or each item at `each`. `by` and `title` are templates: `{$.from}`, `{path}`. */
        name: z.strictObject({
          kind: z.string().regex(/^[a-z][a-z ]{0,29}$/i, { error: "must be a word or two, such as mail" }),
          each: jsonPath.optional(),
          by: z.string().optional(),
          title: z.string().optional(),
        }),
        reads: names,
        /** Resources of which the result holds names, and no content. */
        lists: names,
        /** Parts that are each about one resource inside `reads`, and take only its marks. */
        parts: z.array(z.strictObject({ each: jsonPath, reads: z.string().min(1) })),
        /** For a text about files inside `reads`: the lines that start a section, and the names in such a line. */
        sections: z.strictObject({
          start: pattern,
          names: pattern,
          after: z.int().nonnegative().optional(),
          unless: pattern.optional(),
        }),
      })
      .partial(),
    cases: z.array(labelCase),
    /** For a drafted label: the digest of the tool's definition. If that changes, the label is void. */
    drafted: z.string(),
  })
  .partial();

/** The label of a server's resources or prompts. */
export const channelLabelSchema = z.strictObject({ integrity, confidentiality }).partial();

export const serverLabelsSchema = z.record(z.string(), toolLabelSchema);

export const packSchema = z.strictObject({
  $schema: z.string().optional(),
  /** The server and version that the pack was written from, and who wrote it. */
  server: z.string(),
  version: z.string().optional(),
  /** The version that the server gives for itself, if not `version`. False if that is none, or a library's. */
  reports: z.union([z.string(), z.literal(false)]).optional(),
  labelledBy: z.string().optional(),
  /** Package names and URL prefixes by which `init` recognises the server. */
  matches: names.optional(),
  /** Each tool's argument names when the pack was written. A tool that has gained one falls back to the strict label. */
  arguments: z.record(z.string(), names).optional(),
  tools: serverLabelsSchema,
  /** Laid over `tools` unless the server is known to be at least as new as the pack. */
  older: serverLabelsSchema.optional(),
  resources: channelLabelSchema.optional(),
  prompts: channelLabelSchema.optional(),
});

/** A label as it is written in a file: every key optional. */
export type WrittenLabel = z.infer<typeof toolLabelSchema>;
export type ParseRule = z.infer<typeof parse>;
export type Pack = z.infer<typeof packSchema>;
