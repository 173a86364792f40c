// What `decide` is given, and what it answers.
import type { Allowance } from "./allowances/allowance.ts";
import type { Place } from "./allowances/draft.ts";
import type { Paid, StandingRule } from "./allowances/from-config.ts";
import type { Amendment } from "./amended.ts";
import type { ChatState, Spends } from "./chat-state.ts";
import type { Figures } from "./figures.ts";
import type { Json, JsonObject } from "./json/json.ts";
import type { Label } from "./label.ts";
import type { RuleCode } from "./rules/rules.ts";
import type { ToolLabel } from "./tool-label.ts";
import type { Args } from "./value.ts";

export type { RuleCode };

export type Caller = "planner" | "agent" | "plan";

/**
 * What a call does that a tool's label cannot say. The first three are the proxy's own tools: to reveal a value, to give
 * a sub-agent an outward tool, and to commit to steps of which some would ask. The last two are a client's own tools.
 */
export type Purpose = "reveal" | "browse" | "job" | "changeSettings" | "runMarked";

/** One call, with its handles expanded and its label's cases applied. */
export interface Call {
  readonly caller: Caller;
  /** The tool as the client names it. */
  readonly name: string;
  /** The server and its own name for the tool, since a served name can pass to another tool. */
  readonly target?: readonly string[] | undefined;
  readonly tool: ToolLabel;
  readonly args: Args;
  readonly purpose?: Purpose | undefined;
  readonly place?: Place | undefined;
  /** In a plan, the conditions that led here. An untrusted one arrives as constrained. */
  readonly conditions?: Label | undefined;
  /** Its place in a plan. An answer for one place does not cover another. */
  readonly step?: string | undefined;
  /** The planner's arguments with their handles as it wrote them. Only such a call can be a committed step. */
  readonly written?: JsonObject | undefined;
  /** Nobody could answer a question about it. */
  readonly unattended?: boolean | undefined;
  /** An argument's name as a finding may give it. A name that nobody declared could be hidden text. */
  readonly nameOf?: (argument: string) => string;
}

/** All else that a decision depends on. The monitor loads it before each call. */
export interface Snapshot {
  readonly now: number;
  /** The join of all that the caller has read in clear. */
  readonly context: Label;
  /** Changes with every reset of the context, which ends what was allowed or endorsed in it. */
  readonly epoch: string;
  readonly chat: ChatState;
  /** When something that is allowed now for this chat would end. */
  readonly chatEnds: number;
  readonly insiders: readonly string[];
  /** The private numbers and dates that the planner has been shown. */
  readonly figures: readonly Figures[];
  readonly reveal: "ask" | "allow" | "never";
  readonly hidePrivate: boolean;
  /** The person has chosen named disclosure, and the planner has chosen every source by itself. */
  readonly mayName: boolean;
  readonly standingRules: readonly StandingRule[];
  /** What standing rules have lately let this tool pay. */
  readonly paid: readonly Paid[];
  /** A sub-agent that has read nothing but its trusted prompt so far. */
  readonly isUnexposed: boolean;
  /** Whether code found exactly this link in what the caller has read. */
  readonly isLinkRead: (url: string) => boolean;
  /** Whether exactly this link stood in a public result that the call's text came from. */
  readonly isPublicLink: (link: string) => boolean;
  /** The call would move or download untrusted text to a file that is not inert. */
  readonly bringsUntrusted: boolean;
  /** What the call's edits would make of each file. */
  readonly amendments?: readonly Amendment[] | undefined;
  /** Whether this path in this argument really lies under the glob and, if it is to be written, is a new inert file. */
  readonly isInFolder: (argument: string, path: string, glob: string) => boolean;
  /** A hash that is the same for equal values. */
  readonly digest: (value: unknown) => string;
}

/** A call as the rules see it: with its figures' labels, and with what was endorsed or committed to taken into account. */
export interface Judged
  extends
    Call,
    Pick<
      Snapshot,
      | "context"
      | "insiders"
      | "reveal"
      | "hidePrivate"
      | "isUnexposed"
      | "isPublicLink"
      | "bringsUntrusted"
      | "amendments"
    > {
  /** For a committed step: the context that it was fixed in, and which arguments are fixed, free, and inside bounds. */
  readonly committed?:
    | {
        readonly context: Label;
        readonly fixed: readonly string[];
        readonly free: readonly string[];
        readonly inside: readonly string[];
      }
    | undefined;
  /** Whether the person has said that this value is right in this argument. */
  readonly isConfirmed: (argument: string, value: Json) => boolean;
  /** Whether the person works with the site at this host, and has let it know what has this label. */
  readonly isKnownAt: (host: string, label: Label) => boolean;
  /** For the rule on disclosure: the same labels, where the person has let the recipients know some of it. */
  readonly asKnown?: Pick<Judged, "args" | "context" | "conditions"> | undefined;
}

/** Where a call breaks a rule. */
export interface Fault {
  readonly argument?: string;
  /** The recipients or links at fault. They may be hidden text: show them to the person only, and never log them. */
  readonly parties?: readonly string[];
  /** For a disclosure: every argument that would tell them something, and `CONTROL` if the context or a plan would. */
  readonly carriers?: readonly string[];
}

export interface Finding extends Fault {
  readonly rule: RuleCode;
}

export interface Decision {
  readonly verdict: "allow" | "ask" | "deny";
  /** Every reason to ask or deny, so that one question gives the person all of them. None for a call that passes. */
  readonly findings: readonly Finding[];
  /** What the monitor must commit before it acts on the verdict. */
  readonly spends: Spends;
  /** For a call that asks: the committed steps that it uses up if the person allows it. */
  readonly ifAllowed?: Spends["uses"];
  /** The earlier question about this same call that settled the verdict. `other`: it is not this caller's to spend. */
  readonly question?: { readonly id: string; readonly is: "allowed" | "denied" | "waiting" | "other" };
  /** What let the call pass a rule. */
  readonly by?: Allowance | "endorsement" | undefined;
  /** Absent only after `GATE_ERROR`, as is `sent`. */
  readonly judged?: Judged;
  /** The labels for its marks and its result. INVARIANT: no endorsement improves them, so other chats are not affected. */
  readonly sent?: {
    readonly args: Args;
    readonly control: Label;
    /** The readers of its reply, for a call to a site that the person works with. */
    readonly knownTo?: readonly string[];
  };
}
