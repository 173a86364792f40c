import type { Label } from "./label.ts";
import type { RuleCode } from "./rules/rules.ts";
import type { ToolLabel } from "./tool-label.ts";
import type { Args } from "./value.ts";

export type Caller = "planner" | "agent" | "plan";

/** Everything that the gate decides on. */
export interface Call {
  readonly caller: Caller;
  /** The join of all that the caller has read in clear. */
  readonly context: Label;
  /** In a plan, the conditions that led here; an untrusted one arrives as constrained. */
  readonly conditions?: Label;
  /** For a committed step: the context that it was fixed in, the arguments that were fixed, and those left free. */
  readonly committed?: {
    readonly context: Label;
    readonly fixed: readonly string[];
    readonly free?: readonly string[];
    /** The free arguments that lie inside the bounds which were fixed for them. */
    readonly inside?: readonly string[];
  };
  /** The person has chosen named disclosure, and the planner has chosen every source by itself. */
  readonly mayName?: boolean;
  /** Whether the person has said that this value is right in this argument. */
  readonly isConfirmed?: (argument: string, value: string | number) => boolean;
  readonly tool: ToolLabel;
  readonly args: Args;
  readonly insiders: readonly string[];
}

export type { RuleCode };

export interface Finding {
  readonly rule: RuleCode;
  readonly argument?: string;
  /** The recipients or links at fault. They may be hidden text: show them to the person only, and never log them. */
  readonly parties?: readonly string[];
}

/** Every finding is kept, so that one prompt gives the person all the reasons. The first names the rule. */
export type Decision =
  | { readonly verdict: "allow" }
  | { readonly verdict: "ask" | "deny"; readonly findings: readonly [Finding, ...Finding[]] };
