import type { Judged } from "../decision.ts";
import { join, TRUSTED, type Label } from "../label.ts";

/** What chose the call, or one of its arguments. A committed step keeps the context that it was fixed in. */
export function controlOf({ context, conditions = TRUSTED, committed }: Judged, argument?: string): Label {
  const wasFixed = committed && (argument === undefined || committed.fixed.includes(argument));
  return join(wasFixed ? committed.context : context, conditions);
}
