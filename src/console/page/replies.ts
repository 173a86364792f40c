// What the person has done to the open questions, short of answering them.
import { signal } from "@preact/signals";
import { inbox } from "./inbox.ts";

const STORED_KEY = "sheepfold-replies";

interface Reply {
  readonly isUnticked?: boolean;
  readonly note?: string;
}

/**
 * By the id of a call or a batch. INVARIANT: it outlasts a redraw, a visit to another page and a reload, so a call that
 * was unticked is never ticked again except by the person.
 */
const replies = signal(JSON.parse(sessionStorage.getItem(STORED_KEY) ?? "{}") as Record<string, Reply>);

export const replyTo = (id: string): Reply => replies.value[id] ?? {};

export function changeReply(id: string, change: Reply): void {
  const waiting = new Set(inbox.value.approvals.flatMap((it) => [it, ...(it.calls ?? [])]).map((it) => it.id));
  const kept = Object.entries(replies.value).filter(([other]) => waiting.has(other));
  replies.value = { ...Object.fromEntries(kept), [id]: { ...replyTo(id), ...change } };
  sessionStorage.setItem(STORED_KEY, JSON.stringify(replies.value));
}
