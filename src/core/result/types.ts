import type { Json, JsonObject } from "../json/json.ts";
import type { Label } from "../label.ts";
import type { MarkNow } from "../marks.ts";
import type { OutputLabel } from "../tool-label.ts";
import type { Args, Labelled } from "../value.ts";
import type { Marked } from "./own-parts.ts";
import type { ReplyRules } from "./rules.ts";
import type { Shape } from "./shape.ts";

/** The state that a reply's labels depend on. INVARIANT: it is loaded after the reply, so it has every earlier mark. */
export interface ReplySnapshot {
  /** Every mark on, around or inside the resources of `marksNeeded`. */
  readonly marks: readonly MarkNow[];
  /** The person answers for every file, page or repository that the reply is a copy of. */
  readonly isFromTrustedSource: boolean;
}

/** A label's paths and schemas, compiled once for a tool. */
export interface Compiled {
  readonly plain: Shape;
  /** With the pinned `outputSchema`, or the parse rule's groups. */
  readonly declared: Shape;
  readonly accepts: (schema: JsonObject, value: Json) => boolean;
}

/** A call that a server has answered. */
export interface SentCall {
  readonly server: string;
  /** As the client names it. */
  readonly tool: string;
  /** This call, as `tool#call`. */
  readonly source: string;
  /** After cases. */
  readonly output: OutputLabel;
  readonly rules: ReplyRules;
  readonly hasOutputSchema: boolean;
  /** `ofSource` is for a reply from a trusted source, to which no field's label applies. */
  readonly compiled: { readonly usual: Compiled; readonly ofSource: Compiled };
  /** Parses a long list or object with pauses. Undefined for any other text. */
  readonly parseIfLong: (text: string) => Generator<void, Json | undefined>;
  /** A hash that is the same for equal texts. */
  readonly digest: (text: string) => string;
  /** The tool has this label from its pack alone. */
  readonly isFromPack: boolean;
  /** The label says in so many words that the tool writes. A tool that is privileged only by default may be a reader. */
  readonly isWriter: boolean;
  /** The resources whose content the reply holds, and those of which it holds only names. */
  readonly read: readonly string[];
  readonly listed: readonly string[];
  /** For a listing whose items outsiders can forge: the real paths that were listed. */
  readonly folders?: readonly string[] | undefined;
  readonly args: Args;
  /** Covers the arguments, and `conditions`. */
  readonly passed: Label;
  /** In a plan, the conditions that led to the call. */
  readonly conditions: Label;
  /** What chose the call. */
  readonly control: Label;
}

/** What a label can tell of a result without its text. */
export interface Facts {
  /** `implied` says no more than the lack of an error does. `read` comes from the text. */
  readonly ok?: "implied" | "read";
  /** One of the label's own words. */
  readonly status?: string;
  /** The text stops short. The same call gives the rest, with this argument set to `next`. */
  readonly cut?: { readonly argument: string; readonly next: number };
  /** The hash that the server gives what was read, which a later write must name. */
  readonly sha?: string;
}

export interface ToolResult {
  readonly content: readonly JsonObject[];
  readonly structuredContent?: JsonObject;
  readonly isError?: boolean;
  readonly _meta?: JsonObject;
}

/** What an upstream answered, labelled. */
export interface LabelledResult {
  readonly tool?: string;
  /** Beside `verbatim` it is parsed only when it is read, so do not copy such a result. */
  readonly data: Labelled;
  /** The vault id of `data`, where it is stored already. */
  readonly stored?: string;
  /** Images and other blocks that came beside structured data. */
  readonly attachments?: Labelled;
  /** The type of each content block in `attachments` or, without those, in `data`. */
  readonly blocks?: readonly string[];
  /** Set when the upstream reported a failure: `UPSTREAM_ERROR`, or the label's own code. `data` is then its text. */
  readonly error?: string;
  readonly facts?: Facts;
  /** What earlier writes had left on what was read. */
  readonly mark?: Label;
  readonly marked?: Marked | undefined;
  /** The result as it came, present only when all of it is trusted. `echoes` covers all text in a fixed receipt. */
  readonly verbatim?: { readonly result: ToolResult; readonly label: Label; readonly echoes?: Label | undefined };
}
