import type { Config } from "../policy/schema.ts";
import type { WrittenLabel } from "../policy/label-schema.ts";
import type { Call, Caller, RuleCode, Snapshot } from "../core/decision.ts";
import type { Lookup, Step } from "../core/handles.ts";
import type { Json, JsonObject } from "../core/json/json.ts";
import type { Confidentiality, Integrity, Label } from "../core/label.ts";
import type { Refusal } from "../core/refusal.ts";
import type { LabelledResult } from "../core/result/types.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import type { Args, Labelled } from "../core/value.ts";
import type { OwnRequest, Passed } from "./gate/pass.ts";
import type { Request } from "./gate/snapshot.ts";
import type { ForPlanner } from "./release/for-planner.ts";
import type { Approval, ContextKey, Notice, Person } from "../store/types.ts";
import type { Progress, Relay, ToolDefinition, ToolResult } from "./upstream-types.ts";
import type { Channels } from "./channels/requests.ts";
import type { Listings } from "./channels/listings.ts";

/** Takes a server's own request to the client. `key` is the name that a modern server gave it. */
export interface ClientRelay extends Pick<Relay, "capabilities" | "lacks"> {
  ask(method: string, question: ServerQuestion, signal?: AbortSignal): Promise<JsonObject>;
}

export interface ServerQuestion {
  readonly server: string;
  /** The server's own text: for the person, or to tell which kind of question it is. */
  readonly params: JsonObject;
  /** The server is wholly trusted. */
  readonly mayPass: boolean;
  /** Present only if it may pass, since an untrusted server picks the key too. */
  readonly key: string | undefined;
  /** The parameters for the client, if it may pass. An older client `needsId` for a question that opens a URL. */
  readonly release: (to: Pick<Turn, "person" | "context">, needsId: boolean) => Promise<ForPlanner | undefined>;
}

/** One request from a client, and the ways back to that client. */
export interface Turn {
  /** The audit id of the request (`c_…`). What is done for it is logged with this as its `run`. */
  readonly id: string;
  readonly person: Person;
  readonly context: ContextKey;
  readonly signal?: AbortSignal;
  readonly progress?: (progress: ForPlanner<Progress>) => void;
  readonly relay?: ClientRelay;
  /** `sampling/createMessage`, where the client offers it. */
  readonly sample?: (params: JsonObject, signal?: AbortSignal) => Promise<JsonObject>;
  /** The client's sampling takes tools. */
  readonly sampleTools?: boolean;
  /** Sampling requests that are made together cost the client one round, and it allows only a few. */
  readonly sampleInRounds?: boolean;
}

/** Who makes a call, and under what influence. */
export interface Scope extends Pick<Call, "conditions" | "step" | "written" | "unattended"> {
  readonly turn: Turn;
  readonly caller: Caller;
  /** What a sub-agent has read. A planner's context is in the store. */
  readonly agent?: Pick<Snapshot, "context" | "isUnexposed" | "isLinkRead">;
  /** Gives whoever hears the call's progress, which may say as much as a result with this label. */
  readonly progressFor?: (result: Label) => Promise<((progress: Progress) => void) | undefined>;
  /** Hears that the call passes because the person allowed it: by answering its question, or earlier. */
  readonly onAllowed?: (when: "now" | "earlier") => void;
  /** Runs after the gate has allowed the call and before it is sent. If it throws, the call is not made. */
  readonly beforeDispatch?: () => Promise<void>;
}

/** A call that is yet to be made. */
export interface Intended {
  readonly scope: Scope;
  readonly tool: string;
  readonly args: Args;
}

export type Outcome<T> =
  | { readonly status: "done"; readonly result: T }
  | { readonly status: "refused"; readonly refusal: Refusal }
  | { readonly status: "pending"; readonly approval: Approval };

export type { Facts, LabelledResult } from "../core/result/types.ts";

/** An upstream tool as the client sees it. */
export interface ServedTool {
  readonly name: string;
  readonly server: string;
  /** As pinned, under the server's own name and not widened. */
  readonly definition: ToolDefinition;
  readonly written: WrittenLabel;
  /** Before cases are applied. */
  readonly label: ToolLabel;
  readonly labelSource: string;
  /** Arguments that the tool has gained since its pack was written. With any, the pack's label loosens nothing. */
  readonly gained: readonly string[];
}

export interface Monitor {
  readonly config: Config;
  tools(): ReadonlyMap<string, ServedTool>;
  /** The one path to an upstream tool: decide, call, label, audit. Never throws. A sub-agent's call is never pending. */
  call(scope: Scope, tool: string, args: Args): Promise<Outcome<LabelledResult>>;
  readonly channels: Channels;
  readonly listings: Listings;
  /** Serves what a server asks outside any request. */
  setRelay(relay: ClientRelay): void;
  /** The same for one of the proxy's own tools, as far as the decision. */
  callOwn(scope: Scope, request: OwnRequest): Promise<Outcome<Passed>>;
  /** A call to a server's tool as it would be decided, for a dry run. Throws a `Refusal`. */
  describe(scope: Scope, tool: string, args: Args): Request;
  /** Loads the values whose handles the planner wrote. */
  lookup(turn: Turn, written: Json): Promise<Lookup>;
  /** Expands the handles in what the planner wrote. Throws a `Refusal` for one that is unknown. */
  expand(turn: Turn, args: JsonObject): Promise<Args>;
  /** The value of one handle, written with or without its braces. Throws a `Refusal`. */
  resolve(turn: Turn, handle: string): Promise<Labelled>;
  /** The same, with where it is stored, and the server's tool that returned it. */
  find(
    turn: Turn,
    handle: string,
  ): Promise<{ id: string; steps: Step[]; item: Labelled; tool?: string } & Pick<Labelled, "source">>;
  readonly audit: Audit;
}

/** A tool that the proxy itself provides. It may throw a `Refusal`. After a pending outcome it is run again. */
export interface OwnTool {
  readonly definition: ToolDefinition;
  run(turn: Turn, args: JsonObject): Promise<Outcome<Reply>>;
}

/** What goes back to the client, and anything that should be put before the person on the way. */
export type Reply = ForPlanner<ToolResult> & { readonly notice?: Notice };

/** A label without its readers, who are content. */
export interface LoggedLabel {
  readonly integrity: Integrity;
  readonly confidentiality: Confidentiality;
  readonly sources: readonly string[];
  /** The ids of the stored results, or their items, that it came from. */
  readonly doubts?: readonly string[] | undefined;
}

/** INVARIANT: no content. Every string here is an id, a code, or a name from the config or the pins. */
export interface AuditEntry {
  readonly id: string;
  /** The turn that it belongs to; equal to `id` for a call that the planner made itself. */
  readonly run: string;
  readonly person: string;
  readonly config: string;
  readonly client: string;
  readonly event: "call" | "model" | "value" | "answer" | "flag" | "person";
  readonly caller: Caller | "person";
  readonly tool: string;
  readonly outcome: "done" | "failed" | "refused" | "pending";
  readonly code?: string;
  readonly findings?: readonly { readonly rule: RuleCode; readonly argument?: string }[];
  /** The approval or grant that was opened or spent. */
  readonly permit?: string;
  readonly context?: LoggedLabel;
  readonly args?: Readonly<Record<string, LoggedLabel>>;
  readonly result?: LoggedLabel;
  readonly handle?: string;
  readonly tokens?: { readonly model: string; readonly input: number; readonly output: number };
  readonly ms?: number;
}

export type Audit = (entry: AuditEntry) => void;
