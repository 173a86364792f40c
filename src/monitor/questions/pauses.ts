// When a client that names no chats may have started a new one: after this process started, or after an idle hour.
import type { Context, Person } from "../../store/types.ts";

const IDLE_MS = 3_600_000;

interface Stretch {
  /** When the calls began that have followed each other without a pause. */
  readonly since: number;
  readonly last: number;
}

const stretches = new WeakMap<Person, Map<string, Stretch>>();
const FROM_THE_START: Stretch = { since: performance.timeOrigin, last: performance.timeOrigin };

/** `isSettled`: the person has allowed a call in it without saying that the chat is new. */
export function noteCall(person: Person, { id, conversation }: Context, isSettled = false): void {
  if (conversation !== undefined) return;
  const all = stretches.get(person) ?? new Map<string, Stretch>();
  const { since, last } = all.get(id) ?? FROM_THE_START;
  const now = Date.now();
  stretches.set(person, all.set(id, { since: isSettled ? 0 : now - last >= IDLE_MS ? now : since, last: now }));
}

/** Whether all that the assistant has read is from before such a pause. It only orders a question's choices. */
export function mayBeNewChat(person: Person, { id, conversation, reasons }: Context): boolean {
  const { since } = stretches.get(person)?.get(id) ?? FROM_THE_START;
  return conversation === undefined && reasons.length > 0 && reasons.every(({ at }) => at < since);
}
