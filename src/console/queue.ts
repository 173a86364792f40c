// What the list of waiting questions needs: what tells one from another, and what became of one that has left.
import { Hono } from "hono";
import * as z from "zod";
import { writeJson } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { labelOf } from "../core/value.ts";
import { callsOf } from "../explain/detail.ts";
import { endOf, waitingQuestions } from "../monitor/questions/inbox.ts";
import { detailOf } from "../explain/question.ts";
import type { Approval, Choice, Person } from "../store/types.ts";
import { answersTo } from "./audit/trace.ts";
import { bodyOf, type Signed } from "./guard.ts";

/** The start of one argument. */
export interface Glimpse {
  readonly name: string;
  readonly text: string;
  readonly isAudience: boolean;
  readonly isUntrusted: boolean;
}

export type End = Choice | "withdrawn" | "lapsed" | "gone";

const MAX_GLIMPSES = 2;
const MAX_LENGTH = 80;
const MAX_PATH = 30;
const byIds = z.object({ ids: z.array(z.string()) });

/** Files are told apart by the end of their path, and all else by its start. */
function shortened(text: string): string {
  const tail = /^(?:[a-z]:)?[\\/].{1,4096}?((?:[\\/][^\\/]{1,255}){2})$/i.exec(text)?.[1];
  const kept = tail && text.length > MAX_PATH ? `…${tail}` : text;
  return kept.length > MAX_LENGTH ? `${kept.slice(0, MAX_LENGTH)}…` : kept;
}

/** The recipient or target comes first. */
async function glimpsesOf(person: Person, approval: Approval): Promise<Glimpse[]> {
  const { args } = await detailOf(person, approval);
  return Object.entries(args)
    .map(([name, arg]) => ({ name, arg, isAudience: approval.audience.includes(name) }))
    .toSorted((a, b) => Number(b.isAudience) - Number(a.isAudience))
    .slice(0, MAX_GLIMPSES)
    .map(({ name, arg, isAudience }) => {
      const isStep = approval.findings.some(({ rule }) => rule === "COMMITTED_JOB");
      if (isStep) return { name, text: "", isAudience, isUntrusted: false };
      const parts = [arg.value].flat().slice(0, MAX_LENGTH);
      const whole = parts.map((it) => (typeof it === "string" ? it : writeJson(it))).join(", ");
      const text = shortened(whole);
      return { name, text, isAudience, isUntrusted: isUntrusted(labelOf(arg.labels)) };
    });
}

/** A call that has spent its answer leaves nothing in the store, so the log is asked too. */
async function endsOf(home: string, person: Person, ids: readonly string[]): Promise<End[]> {
  const answers = await answersTo(home, person.id, ids);
  const endOfOne = async (id: string): Promise<End> => {
    const end = await endOf(person, id);
    if (end === "withdrawn") return end;
    const logged = answers.find(({ permit }) => permit === id)?.code as Choice | undefined;
    return logged ?? (end === "allowed" ? "allow" : end === "denied" ? "deny" : end);
  };
  return Promise.all(ids.map(endOfOne));
}

export const queueRoutes = (home: string) =>
  new Hono<Signed>()
    .post("/queue/glimpses", async (c) => {
      const [{ person }, { ids }] = [c.var, await bodyOf(c, byIds)];
      const calls = (await waitingQuestions(person)).flatMap(callsOf).filter(({ id }) => ids.includes(id));
      const found: Record<string, Glimpse[]> = {};
      // Arguments that are no longer stored are the question's own panel to explain.
      for (const call of calls) found[call.id] = await glimpsesOf(person, call).catch(() => []);
      return c.json(found);
    })
    .post("/queue/ends", async (c) => c.json(await endsOf(home, c.var.person, (await bodyOf(c, byIds)).ids)));
