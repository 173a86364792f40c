import type { RuleCode } from "./rules/rules.ts";

/**
 * A failure that a model may read. INVARIANT: `message`, `next` and `argument` hold only the proxy's words and the
 * caller's own. Anything else (a parser's, provider's or upstream's text) goes in `cause`, which only the person sees.
 */
export class Refusal extends Error {
  readonly code: string;
  /** What to do about it. */
  readonly next: string;
  readonly argument: string | undefined;
  /** The gate's rule, where one is the reason. */
  readonly rule: RuleCode | undefined;

  constructor(
    code: string,
    message: string,
    next: string,
    more: { argument?: string; rule?: RuleCode; cause?: unknown } = {},
  ) {
    super(message, { cause: more.cause });
    this.code = code;
    this.next = next;
    this.argument = more.argument;
    this.rule = more.rule;
  }
}

/** Any other error may quote a hidden value, so none of its text is kept. */
export const asRefusal = (error: unknown): Refusal =>
  error instanceof Refusal
    ? error
    : new Refusal(
        "INTERNAL",
        "The proxy failed while handling this call.",
        "Tell the person; do not retry an action.",
        {
          cause: error,
        },
      );
