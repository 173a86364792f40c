import type { WrittenLabel } from "../../../src/policy/label-schema.ts";

export type Labels = Record<string, WrittenLabel>;
export type Output = NonNullable<WrittenLabel["output"]>;
type Fields = NonNullable<Output["fields"]>;

export const text = { integrity: "untrusted" } as const;
/** Given out by the service, so nobody outside can choose it. */
export const serial = {
  integrity: "trusted",
  schema: { type: ["string", "integer"], pattern: "^[0-9]{1,9}$" },
} as const;
export const number = { integrity: "constrained", schema: { type: "number" } } as const;
export const flag = { integrity: "constrained", schema: { type: "boolean" } } as const;
export const moment = {
  integrity: "constrained",
  schema: { type: "string", pattern: "^\\d{4}-\\d\\d-\\d\\d(T\\d\\d:\\d\\d:\\d\\d)?$" },
} as const;
export const oneOf = (...options: string[]) => ({ integrity: "constrained", schema: { enum: options } }) as const;

/** Private records at `root`, known already to the parties at the paths in `readers`. */
export const records = (root: "$" | "$[*]", fields: Fields, readers: string[] = []): Output => ({
  integrity: "untrusted",
  confidentiality: "private",
  fields: Object.fromEntries(Object.entries(fields).map(([key, field]) => [`${root}.${key}`, field])),
  ...(readers.length > 0 && { readers: { each: root, from: readers } }),
});

/** A look-up whose arguments go no further than the person's own service. */
export const lookUp = (output: Output): WrittenLabel => ({
  access: "bounded",
  input: { confidentiality: "private" },
  output,
});

/** The service's own words, with at most the call's arguments echoed. */
export const receipt: Output = { integrity: "trusted", confidentiality: "public" };
export const ownData: Output = { integrity: "trusted", confidentiality: "private" };
export const nothingFound = { NOT_FOUND: "ValueError: (No \\w+ found|.* not found)" };
