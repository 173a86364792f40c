import type { Call, Caller } from "../decision.ts";
import type { Confidentiality, Integrity } from "../label.ts";
import type { UntrustedText } from "./untrusted-text.ts";

/** Where a call breaks a rule. The gate adds the rule's code, which makes it a finding. */
export interface Fault {
  readonly argument?: string;
  readonly parties?: readonly string[];
}

/** A label as the log keeps it. */
interface Logged {
  readonly integrity: Integrity;
  readonly confidentiality: Confidentiality;
  readonly sources: readonly string[];
}

/** What the log knows of a finding. `tool` comes in backticks. */
export interface Facts {
  readonly entry: {
    readonly caller: Caller | "person";
    readonly context?: Logged;
    readonly args?: Readonly<Record<string, Logged>>;
  };
  readonly tool: string;
  readonly argument: string;
  /** The label of the argument at fault. */
  readonly label: Logged | undefined;
}

interface Wording {
  /** Why the gate asks. Both values come quoted, and `parties` may be empty. */
  readonly forPerson: (argument: string, parties: string) => string;
  /** What the rule means, for a model. It holds nothing of the call. */
  readonly forPlanner: string;
  /** What would pass this rule, for a model. */
  readonly instead?: string;
  /** Why, from the log alone, and what would change the decision, the narrowest change first. Backticks mark names. */
  readonly forAudit: (facts: Facts) => { readonly why: string; readonly remedies: readonly string[] };
  /** The answers that this rule adds to a question. `add_insider` says that an insider does not trip it. */
  readonly offers: readonly ("add_insider" | "trust")[];
}

export type Rule = Wording &
  (
    | { readonly on: "call"; readonly denies?: true; readonly test: (call: Call) => Fault[] }
    // Tried on each argument that holds untrusted text. It returns the hosts at fault.
    | { readonly on: "text"; readonly test: (call: Call, text: UntrustedText) => string[] }
    // Raised by the proxy's own tools, or by the gate itself.
    | { readonly on?: undefined; readonly test?: undefined }
  );

/** The tools that these labels came from, as words to end a phrase with. */
export function from(...labels: (Logged | undefined)[]): string {
  const tools = new Set(labels.flatMap((label) => label?.sources ?? []).map((it) => `\`${it.replace(/#.*/s, "")}\``));
  return tools.size > 0 ? ` (from ${[...tools].join(", ")})` : "";
}
