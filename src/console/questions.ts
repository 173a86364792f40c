import { Hono } from "hono";
import * as z from "zod";
import { isObject } from "../core/json/json.ts";
import type { Payment } from "../core/allowances/from-config.ts";
import { labelOf, partOf, type Labelled } from "../core/value.ts";
import { givenAnswer } from "../monitor/questions/answer-schema.ts";
import { answerApproval } from "../monitor/questions/answer.ts";
import type { Answer } from "../explain/answers.ts";
import { detailOf } from "../explain/detail.ts";
import { findWaiting } from "../monitor/questions/inbox.ts";
import type { Sentence } from "../explain/sentence.ts";
import type { Summary } from "../explain/summary.ts";
import { questionFor, readable } from "../explain/question.ts";
import type { Audit } from "../monitor/types.ts";
import type { Approval, Person } from "../store/types.ts";
import { bodyOf, gone, problem, type Signed } from "./guard.ts";
import { originsOf, type Origin } from "./origins.ts";
import { shownPart, type Shown } from "./shown.ts";

export interface Argument {
  readonly name: string;
  /** Whose it is, and where it came from. */
  readonly origin: Sentence;
  /** The mails, files or pages in which it stands. */
  readonly origins: readonly Origin[];
  /** Its positions count from the approval's `detail`. */
  readonly shown: Shown;
}

/** All that the page needs to put one approval before the person. */
export interface Asked {
  readonly approval: Approval;
  readonly summary: Summary;
  /** What a vouch would be for, each in full. */
  readonly sources: readonly { readonly id?: string; readonly name: Sentence; readonly text: string }[];
  /** What a standing rule would be made from. */
  readonly payment?: Payment | undefined;
  /** The recipients first. */
  readonly args: readonly Argument[];
  /** How many are left to be read as a value. */
  readonly moreArgs: number;
  /** The one answer to show beside Allow and Deny. */
  readonly offer?: Answer | undefined;
  /** Every answer, with its sentence. */
  readonly titles: readonly Answer[];
  /** Each call of a batch. */
  readonly calls?: readonly Asked[] | undefined;
}

const MAX_ARGUMENTS = 100;
const SETTLED = "This call was answered already, was withdrawn or has expired.";

const answerSchema = givenAnswer.extend({
  terms: z
    .strictObject({
      fixed: z.array(z.string()),
      free: z.array(z.string()).optional(),
      count: z.int().min(1),
      minutes: z.number().positive(),
    })
    .optional(),
});

async function argumentsOf(
  person: Person,
  detail: Labelled,
  { audience }: Approval,
  origins: ReadonlyMap<string, Sentence>,
): Promise<Pick<Asked, "args" | "moreArgs">> {
  const whole = partOf(detail, "args");
  if (!isObject(detail.value) || !whole || !isObject(whole.value)) return { args: [], moreArgs: 0 };
  const position = Object.keys(detail.value).indexOf("args");
  const names = [...Object.keys(whole.value).entries()];
  names.sort(([, a], [, b]) => Number(audience.includes(b)) - Number(audience.includes(a)));
  const args: Argument[] = [];
  for (const [index, name] of names.slice(0, MAX_ARGUMENTS)) {
    const [item, shown] = [partOf(whole, name), shownPart(detail, [position, index])];
    if (!item || !shown) continue;
    const found = await originsOf(person, labelOf(item.labels), item.value);
    args.push({ name, origin: origins.get(name) ?? [], origins: found, shown });
  }
  return { args, moreArgs: names.length - args.length };
}

async function waiting(person: Person, id: string): Promise<Approval> {
  return (await findWaiting(person, id)) ?? gone(SETTLED);
}

async function askedOf(person: Person, approval: Approval): Promise<Asked> {
  const detail = (await person.vault.get(approval.detail)) ?? gone("This call's arguments are no longer stored.");
  const { choices, summary, origins, payment, ...question } = await questionFor(person, approval);
  const args = await argumentsOf(person, detail, approval, origins);
  const revealed = approval.choices.includes("trust") ? question.args["handle"] : undefined;
  const offered = question.sources.map(({ id, name, text }) => ({ id, name, text }));
  const sources = revealed ? [{ name: ["the text to be read"], text: readable(revealed.value) }] : offered;
  const calls = approval.calls && (await Promise.all(approval.calls.map((call) => askedOf(person, call))));
  const [offer] = question.offers;
  return { approval, summary, sources, payment, ...args, offer, titles: choices, calls };
}

const isWhole = (shown: Shown): boolean =>
  shown.kind === "plain" ||
  (shown.to >= shown.length && (shown.kind === "text" || shown.entries.every(({ value }) => isWhole(value))));

/** Whether the call saves code, and the page has drawn all of it without being asked for more. */
async function showsAllCode(person: Person, approval: Approval): Promise<boolean> {
  if (!(await person.vault.get(approval.detail)) || !(await detailOf(person, approval)).offer.endorses) return false;
  const { args, moreArgs } = await askedOf(person, approval);
  return moreArgs === 0 && args.every(({ shown }) => isWhole(shown));
}

export const questionRoutes = (audit: Audit) =>
  new Hono<Signed>()
    .get("/approvals/:id", async (c) => {
      const { person } = c.var;
      return c.json<unknown>(await askedOf(person, await waiting(person, c.req.param("id"))));
    })
    .post("/approvals/:id", async (c) => {
      const { person } = c.var;
      const { terms, ...answer } = await bodyOf(c, answerSchema);
      const approval = await waiting(person, c.req.param("id"));
      const choice = approval.choices.find((it) => it === answer.choice);
      if (!choice) return problem(c, 400, `The answer must be one of: ${approval.choices.join(", ")}.`);
      const isFirst = await answerApproval({ person, powers: c.var.powers, audit }, approval, choice, {
        ...terms,
        ...answer,
        ...(choice === "allow" && (await showsAllCode(person, approval)) && { read: [approval.id] }),
      });
      return isFirst ? c.json({ choice }) : gone(SETTLED);
    });
