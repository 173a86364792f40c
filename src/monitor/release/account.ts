// The size of an input that was too long for a sub-agent's model.
import { words } from "../../core/for-planner.ts";
import type { Label } from "../../core/label.ts";
import { fromPick } from "../../core/learned.ts";
import { Refusal } from "../../core/refusal.ts";
import { mayShow } from "../../core/view.ts";
import type { Config } from "../../policy/schema.ts";
import { learn, type Planner } from "./learn.ts";
import { seal } from "./seal.ts";

interface Size {
  readonly tokens: number;
  readonly limit: number;
}

/** The refusal, with the size where that may be shown. `input` covers what the model was given. */
export async function tooLong(
  config: Config,
  to: Planner,
  refusal: Refusal,
  size: Size,
  input: Label,
): Promise<Refusal> {
  const learned = fromPick(input);
  if (!mayShow(learned.label, config.hidePrivate)) return refusal;
  await learn(to, learned);
  const { code, message, next, cause } = refusal;
  const told = words`${message} It is about ${seal(size.tokens)} tokens, and the limit is ${seal(size.limit)}.`;
  return new Refusal(code, told, next, { cause });
}
