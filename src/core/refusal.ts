import type { Fixed, Words } from "./for-planner.ts";
import { Problem } from "./problem.ts";
import type { RuleCode } from "./rules/rules.ts";

/**
 * A failure that a model may read, so each of its texts is a literal of the source or has been released. Anything else
 * (a parser's, provider's or upstream's text) goes in `cause`, which only the person sees.
 */
export class Refusal<
  const Code extends string = never,
  const Message extends string = never,
  const Next extends string = never,
  const Argument extends string = never,
> extends Problem {
  declare readonly code: Words;
  declare readonly message: Words;
  declare readonly next: Words;
  readonly argument: Words | undefined;
  /** The gate's rule, where one is the reason. */
  readonly rule: RuleCode | undefined;

  constructor(
    code: Fixed<Code>,
    message: Fixed<Message>,
    next: Fixed<Next>,
    more: { argument?: Fixed<Argument>; rule?: RuleCode; cause?: unknown } = {},
  ) {
    super(code, message, next, more);
    this.argument = more.argument as Words | undefined;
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
