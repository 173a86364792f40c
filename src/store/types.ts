import type { Caller, Finding } from "../core/decision.ts";
import type { Label } from "../core/label.ts";
import type { Mark, MarkDetail } from "../core/marks.ts";
import type { Labelled } from "../core/value.ts";
import type { RAISE } from "./contexts.ts";
import type { Records } from "./backend.ts";
import type { Lease } from "./leases.ts";
import type { SealedChatStates } from "./chat-states.ts";

export interface Vault {
  /** Stores a value and returns its id (`h_…`). Throws `STORE_FAILED` rather than lose it. */
  put(item: Labelled, id?: string): Promise<string>;
  /** Undefined for an id that is unknown, expired or someone else's. */
  get(id: string): Promise<Labelled | undefined>;
  /** Deletes all of the person's values, and counts them. */
  forget(): Promise<number>;
}

/** Whose context it is, besides the person's. */
export interface ContextKey {
  readonly config: string;
  readonly client: string;
  readonly conversation?: string;
}

export type ResetBy = "console" | "terminal" | "question" | "program";

export interface Context extends ContextKey {
  readonly id: string;
  readonly label: Label;
  /** How private the text is that its planner has read in clear. Read it with `textRead`. */
  readonly text?: Label;
  /** Changes with every reset. Allowances, grants and commitments from another epoch are void. */
  readonly epoch: string;
  /** Each step by which the label got worse, with the audit id of the reveal if it was one. */
  readonly reasons: readonly { readonly at: number; readonly label: Label; readonly reveal?: string | undefined }[];
  /** Its latest reset. */
  readonly reset?: { readonly at: number; readonly by: ResetBy };
  /** Present where the client has said which chat this is. One that is not new may hold what another was shown. */
  readonly chat?: { project?: string; startedAt: number; usedAt: number; isNew: boolean };
  readonly unsettled?: readonly Unsettled[];
  /** On a shared context: its client has chats, and this is the join of those that have been swept. */
  readonly hasChats?: true;
  readonly swept?: Label;
}

/** A call of a client's own tool whose result the planner may have read, until the client shows that it has not. */
export interface Unsettled {
  readonly id: string;
  readonly label: Label;
  readonly at: number;
  /** The client's sub-agent that made the call. */
  readonly agent?: string;
  /** Fresh ids. A result that holds one is the proxy's own. */
  readonly expected?: readonly string[];
}

export interface ChatStart {
  /** `unreported`: the client reports no start. `continued`: resumed, forked or compacted. */
  readonly is: "new" | "unreported" | "continued";
  /** The chat that it continues. Where that is not known, it may be any. */
  readonly copyOf?: string;
  /** The chats whose commands may have started it. */
  readonly startedBy?: readonly string[];
  readonly project?: string;
}

export interface Chats {
  /** INVARIANT: it never lowers a context. */
  start(key: ContextKey, how: ChatStart): Promise<void>;
  /** Counts as a use, and brings back a chat that was swept. */
  isKnown(key: ContextKey): Promise<boolean>;
  /** The contexts whose planners may be this one's. */
  related(key: ContextKey): Promise<readonly Context[]>;
  unsettle(key: ContextKey, change: (old: readonly Unsettled[]) => readonly Unsettled[]): Promise<void>;
}

export interface Contexts {
  readonly chats: Chats;
  /** Where a client has chats, the label of its shared context is the join of them all. */
  get(key: ContextKey): Promise<Context>;
  /** Joins in what the planner is about to be shown. It is on disk when this returns. Without `text`, all of it is text. */
  [RAISE](key: ContextKey, label: Label, reveal?: string, text?: Label): Promise<void>;
  list(): Promise<Context[]>;
}

/** What the person can answer. `trust` vouches for a revealed value, `vouch` for a call's sources, and `trust_source` for a folder or site; `new_chat` resets the context. */
export type Choice =
  | "allow"
  | "deny"
  | "draft"
  | "trust"
  | "vouch"
  | "trust_source"
  | "new_chat"
  | "grant"
  | "add_insider"
  | "standing_rule"
  | "confirm"
  | "site";

/** A call that waits for the person. It holds no hidden text: that is in the vault, under `detail`. */
export interface Approval {
  readonly id: string;
  /** Binds it to the tool and the resolved arguments. */
  readonly digest: string;
  /** The audit ids of the call that asked, and of the request that it was part of. */
  readonly call: string;
  readonly run: string;
  readonly tool: string;
  readonly caller: Caller;
  readonly context: ContextKey;
  readonly contextLabel: Label;
  readonly findings: readonly Omit<Finding, "parties">[];
  readonly choices: readonly Choice[];
  /** The arguments that a grant always fixes, such as those that name who receives the call. */
  readonly audience: readonly string[];
  /** Those that a grant leaves free by default: the label accepts them as untrusted. */
  readonly free?: readonly string[];
  /** A digest of the server's tool and of the label that this call had, with its cases applied. */
  readonly basis?: string;
  /** The vault id of its `Detail`: the resolved arguments, each finding's parties, and the words about them. */
  readonly detail: string;
  /** Only on a batch, which is never stored: the questions that it shows as one. Its other keys are its first call's. */
  readonly calls?: readonly Approval[];
  /** Its number in such a list, from 1. */
  readonly number?: number;
  readonly createdAt: number;
  readonly expiresAt: number;
}

/** Insiders that the person added to a config's own. */
export interface Insiders {
  /** Only the config's own count, so no question offers to add one. */
  readonly areFixed?: boolean;
  list(config: string): Promise<readonly string[]>;
}

export type { Mark };

/** The labels that writes have left on resources, such as `file:/data/notes/a.md`. */
export interface Resources {
  mark(resource: string, label: Label, detail?: MarkDetail): Promise<void>;
  /** The join of the marks on a resource, on what contains it and on what it contains. */
  labelOf(resource: string): Promise<Label>;
  /** The join of the marks on every resource whose name starts like this. */
  labelOfAll(start: string): Promise<Label>;
  /** The marks on these resources, on what contains them and on what they contain. */
  near(resources: readonly string[]): Promise<Mark[]>;
  /** Waits until no earlier write to any of these resources is under way, in any process. */
  lease(resources: readonly string[], signal?: AbortSignal): Promise<Lease>;
  list(): Promise<Mark[]>;
  /** The marks that `clearMark` would clear. */
  within(resource: string): Promise<Mark[]>;
}

/** Something put before the person: an answer from `show`, the real cause of a failure, or a detector's flag. */
export interface Notice {
  readonly id: string;
  readonly kind: "answer" | "cause" | "flag";
  readonly at: number;
  /** The audit id of the call. */
  readonly call: string;
  readonly tool: string;
  /** The vault id of its content. */
  readonly value: string;
}

export interface Notices {
  post(notice: Pick<Notice, "kind" | "call" | "tool">, content: Labelled): Promise<Notice>;
  /** The latest few hundred, newest first. */
  list(): Promise<Notice[]>;
}

/** All the state of one person. Nothing here can reach another's. */
export interface Person {
  /** `local` outside the team gateway. */
  readonly id: string;
  readonly vault: Vault;
  readonly contexts: Contexts;
  /** Questions, allowances and endorsements, which only monitor/ can open. */
  readonly chatStates: SealedChatStates;
  readonly insiders: Insiders;
  readonly resources: Resources;
  readonly notices: Notices;
  /** For state that one module keeps to itself, each under its own prefix. */
  readonly records: Records;
}

/** What only the person may do. A turn, the proxy and the monitor hold a `Person`, and never these. */
export interface Powers {
  readonly resetContext: (key: ContextKey, by?: ResetBy) => Promise<void>;
  /** Lets a site that the person works with know all that the chat has read so far. */
  readonly addReader: (key: ContextKey, reader: string) => Promise<void>;
  readonly addInsider: (config: string, party: string) => Promise<void>;
  readonly removeInsider: (config: string, party: string) => Promise<void>;
  /** With the marks on what it contains. False if it had none. */
  readonly clearMark: (resource: string) => Promise<boolean>;
  /** False if the mark is no longer as it was seen. Undefined in its place removes it. */
  readonly replaceMark: (seen: Mark, next: Mark | undefined) => Promise<boolean>;
  /** False when the server no longer offers the text that the person was shown. */
  readonly acceptPin: (change: Record<"id" | "config" | "server", string>) => Promise<boolean>;
}

/** A person's state with their powers over it, for whatever takes their answers: the console, the CLI, a form. */
export interface Owner {
  readonly person: Person;
  readonly powers: Powers;
}
