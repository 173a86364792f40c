import type { JsonObject } from "./json/json.ts";
import type { Confidentiality, Integrity } from "./label.ts";

export type Access = "bounded" | "privileged";

export interface FieldLabel {
  readonly integrity: Integrity;
  readonly confidentiality?: Confidentiality;
  readonly schema?: JsonObject;
  /** It is trusted in a record whose other keys have these values: one that the service says is the person's own. */
  readonly trustedIf?: Readonly<Record<string, string | number | boolean>>;
  /** Replaces the readers of the item, for a part of it that lies somewhere else. */
  readonly readers?: readonly string[];
}

export interface InputLabel {
  readonly integrity: Integrity;
  readonly args: Readonly<Record<string, Integrity>>;
  /** `public` makes the tool outward. */
  readonly confidentiality: Confidentiality;
  /** Argument names, paths into them (`to[*].email`), or templates such as `github:{owner}/{repo}`. */
  readonly audience: readonly string[];
  readonly unaddressed: Confidentiality;
  readonly refers: readonly string[];
  /** Per argument, the listing fields that it may come from. Tools are named as the client sees them. */
  readonly picks: Readonly<Record<string, readonly { readonly tool: string; readonly path: string }[]>>;
  /** The arguments of a payment that a standing rule may cover. */
  readonly payment?: {
    readonly payee: string;
    readonly amount: string;
    readonly currency?: string;
    readonly picked?: readonly string[];
  };
}

export interface OutputLabel {
  readonly integrity: Integrity;
  readonly confidentiality: Confidentiality;
  readonly fields: Readonly<Record<string, FieldLabel>>;
  readonly readers?: { readonly each: string; readonly from: readonly string[] };
  /** Readers of the whole reply, for one call to a site that the person works with. */
  readonly knownTo?: readonly string[];
  /** Present where the config's `trusted` can apply. */
  readonly sources?: readonly string[];
}

/** A tool's label for one call: defaults filled in and cases applied. */
export interface ToolLabel {
  readonly access: Access;
  readonly input: InputLabel;
  readonly output: OutputLabel;
  /** Set where no approval may let the call through. */
  readonly denied?: true;
}

export const isOutward = (label: ToolLabel): boolean => label.input.confidentiality === "public";
