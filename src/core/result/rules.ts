// The keys of a label's `output` that say how to read a reply. docs/reference/labels.md describes each of them.

export interface ParseRule {
  readonly as: "json" | "lines" | "records";
  readonly from?: string;
  readonly pattern?: string;
  readonly empty?: string;
  readonly forgeable?: boolean;
}

export interface ReplyRules {
  readonly parse?: ParseRule;
  readonly embedded?: boolean;
  readonly errors?: Readonly<Record<string, string>>;
  readonly setsIsError?: boolean;
  readonly ok?: true | string;
  readonly statuses?: Readonly<Record<string, string>>;
  readonly cut?: { readonly pattern: string; readonly argument: string };
  readonly sha?: string;
  readonly echoes?: Readonly<Record<string, string>>;
  readonly parts?: readonly { readonly each: string; readonly reads: string }[];
  readonly sections?: {
    readonly start: string;
    readonly names: string;
    readonly after?: number;
    readonly unless?: string;
  };
}

/** Whether outsiders can write the delimiter that a text is split on. */
export const isForgeable = (rule?: ParseRule): boolean => rule !== undefined && (rule.forgeable ?? rule.as !== "json");
