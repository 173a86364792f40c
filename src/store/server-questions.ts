// Servers' own questions that wait in the console, because the client has no forms. They hold hidden text.
import { setTimeout as sleep } from "node:timers/promises";
import type { JsonObject } from "../core/json/json.ts";
import type { Records } from "./backend.ts";
import { newId } from "./ids.ts";

const RECORD = "server-questions";
const MAX_WAITING = 32;
const POLL_MS = 200;

export interface WaitingForm {
  readonly id: string;
  /** The parameters of `elicitation/create`. */
  readonly form: JsonObject;
  readonly until: number;
  readonly answer?: JsonObject;
}

const live = (all: readonly WaitingForm[] = []) => all.filter(({ until }) => until > Date.now());

export const waitingForms = async (records: Records): Promise<WaitingForm[]> =>
  live(await records.get<WaitingForm[]>(RECORD)).filter(({ answer }) => answer === undefined);

/** Says whether the form was still waiting. */
export async function answerForm(records: Records, id: string, answer: JsonObject): Promise<boolean> {
  let wasWaiting = false;
  await records.update<WaitingForm[]>(RECORD, (old) => {
    wasWaiting = live(old).some((it) => it.id === id && it.answer === undefined);
    return wasWaiting ? live(old).map((it) => (it.id === id ? { ...it, answer } : it)) : old;
  });
  return wasWaiting;
}

/** Gives the person's answer, or undefined if none came in time. Neither the form nor the answer is kept afterwards. */
export async function awaitForm(records: Records, form: JsonObject, ms: number, signal: AbortSignal) {
  const own = { id: newId("q"), form, until: Date.now() + ms };
  await records.update<WaitingForm[]>(RECORD, (old) => (live(old).length < MAX_WAITING ? [...live(old), own] : old));
  try {
    for (;;) {
      const now = live(await records.get<WaitingForm[]>(RECORD)).find(({ id }) => id === own.id);
      if (!now || now.answer || signal.aborted) return now?.answer;
      await sleep(POLL_MS);
    }
  } finally {
    await records.update<WaitingForm[]>(RECORD, (old) => live(old).filter(({ id }) => id !== own.id));
  }
}
