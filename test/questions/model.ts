// Drives the real gate and questions in any order, from two processes on one store, and judges them by a plain model.
import fc from "fast-check";
import assert from "node:assert/strict";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { passGate } from "../../src/monitor/gate/pass.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { seeThrough } from "../../src/monitor/questions/request.ts";
import { makePerson, powersOf } from "../support/owner.ts";

export const CONTEXT = { config: "c", client: "chat" };
const input = { integrity: "constrained", args: { body: "untrusted" }, confidentiality: "public", audience: ["to"] };
export const LABEL = { access: "privileged", input: { ...input, unaddressed: "public", refers: [], picks: {} } };
const PRIVATE = { ...TRUSTED, readers: [] };

/** Each operation yields first, so that concurrent callers interleave. */
export function memoryBackend() {
  const [records, values] = [new Map(), new Map()];
  const read = (key) => (records.has(key) ? JSON.parse(records.get(key)) : undefined);
  const later =
    (work) =>
    (...args) =>
      Promise.resolve().then(() => work(...args));
  return {
    values: {
      get: later((key) => values.get(key)),
      set: later((key, text) => !!values.set(key, text)),
      read: later((key) => (values.has(key) ? { stamp: "only", text: values.get(key) } : undefined)),
      has: later((key) => values.has(key)),
    },
    records: {
      get: later(read),
      list: later((prefix) =>
        [...records.keys()].filter((key) => key.startsWith(prefix)).map((key) => ({ key, value: read(key) })),
      ),
      update: later((key, change) => {
        const value = change(read(key));
        if (value === undefined) records.delete(key);
        else records.set(key, JSON.stringify(value));
        return value;
      }),
    },
  };
}

/** Gives the outcome, with the question or grant that decided it. */
export async function attempt(person, args, { label = LABEL, ...scope } = {}) {
  const trace = { id: "c_1", tool: "send", nameOf: (name) => name };
  const turn = { id: "c_1", person, context: CONTEXT };
  const call = { name: "send", tool: label, args, target: ["x", "send"] };
  const outcome = await passGate(
    { path: "c", insiders: [], limits: { handleDays: 1 }, standingNow: () => [] },
    { turn, caller: "planner", ...scope },
    trace,
    call,
  );
  return { ...outcome, permit: trace.permit };
}

export const answer = (person, id, choice, terms) =>
  answerApproval({ person, powers: powersOf(person), audit: () => {} }, { id }, choice, terms);

const CALLS = [
  { to: "a@out.example", body: "one", isPrivate: true },
  { to: "a@out.example", body: "two", isPrivate: true },
  { to: "b@out.example", body: "three", isPrivate: false },
];
const argsOf = ({ to, body, isPrivate }) => ({
  to: labelled(to, TRUSTED),
  body: labelled(body, isPrivate ? PRIVATE : TRUSTED),
});

const index = fc.nat(5);
const step = (kind, weight, more = {}) => ({
  weight,
  arbitrary: fc.record({ kind: fc.constant(kind), process: fc.nat(1), ...more }),
});
const choice = fc.constantFrom("allow", "deny", "deny", "grant", "add_insider", "new_chat");
const STEPS = fc.array(
  fc.oneof(
    step("ask", 6, {
      call: fc.constantFrom(...CALLS),
      place: fc.constantFrom(undefined, undefined, "plan:0"),
      waits: fc.boolean(),
    }),
    step("answer", 5, { index, choices: fc.array(choice, { minLength: 1, maxLength: 2 }) }),
    step("wake", 3),
    step("cancel", 1, { index }),
    step("reveal", 2),
    step("reset", 1),
    step("restart", 1),
  ),
  { maxLength: 40, size: "max" },
);

async function play(steps) {
  const backend = memoryBackend();
  const people = [0, 1].map(() => makePerson(backend, "local", 1));
  /** By id. `closedIn` is the epoch in which its caller learned that it would not run. */
  const questions = new Map();
  const world = { epoch: 0, isTainted: false, insiders: new Set(), grants: [] };
  let sleepers = [];
  const pick = (list, at) => list[at % list.length];
  const reset = () => Object.assign(world, { epoch: world.epoch + 1, isTainted: false, grants: [] });

  function observe(call, place, { status, approval, permit, refusal }) {
    const question = questions.get(permit);
    if (status === "pending") {
      if (question) assert.deepEqual(JSON.parse(JSON.stringify(approval)), question.shown, "a question changed");
      else questions.set(permit, { id: permit, call, place, shown: JSON.parse(JSON.stringify(approval)) });
    }
    if (status === "refused") {
      assert.deepEqual([refusal.code, question.answer], ["DENIED", "deny"], "refused without a denial");
      question.closedIn = world.epoch;
    }
    const alike = [...questions.values()].filter((it) => it.call === call && !it.isSpent);
    const judgedAgain = alike.find((it) => it.place === place && it.answer === "new_chat" && it.closedIn === undefined);
    if (judgedAgain) judgedAgain.isSpent = true;
    const lift = () => alike.filter((it) => it.closedIn !== undefined).forEach((it) => (it.isSpent = true));
    if (judgedAgain?.answeredIn === world.epoch) {
      lift();
    }
    if (status !== "done") return;
    if (question) {
      assert.ok(["allow", "grant", "add_insider"].includes(question.answer), "ran without an allow");
      assert.ok(question.call === call && question.place === place, "ran on another call's answer");
      assert.ok(!question.isSpent, "ran twice");
      assert.equal(question.closedIn, undefined, "ran although withdrawn");
      assert.equal(question.answeredIn, world.epoch, "an allowance outlived a reset");
      question.isSpent = true;
      return lift();
    }
    // The person's "new chat" on this very call has it judged as if it had not asked before.
    const holds = (it) =>
      it.closedIn === undefined ? [undefined, "deny"].includes(it.answer) : it.closedIn === world.epoch;
    if (judgedAgain?.answeredIn !== world.epoch) assert.ok(!alike.some(holds), "ran past its question");
    const grant = world.grants.find(({ to, left }) => to === call.to && left > 0);
    const madeReader = (it) =>
      it.answer === "allow" &&
      it.isSpent &&
      it.answeredIn === world.epoch &&
      it.call.isPrivate &&
      it.call.to === call.to;
    const isKnown = [...questions.values()].some((it) => madeReader(it) && it.call.body === call.body);
    if (permit === "assurance") assert.ok(isKnown && !world.isTainted, "no allowed disclosure covers it");
    else if (permit) assert.ok(grant && grant.left-- > 0, "no grant covers it");
    else assert.ok(!world.isTainted && (!call.isPrivate || world.insiders.has(call.to)), "ran unasked");
  }

  /** Starts a request, and returns when it has ended or sleeps on a question. */
  function ask({ process, call, place, waits }) {
    const [person, stop] = [people[process], new AbortController()];
    let rest;
    let runs = 0;
    const untilRest = () => new Promise((resolve, reject) => (rest = { resolve, reject }));
    const first = untilRest();
    seeThrough({
      person,
      signal: stop.signal,
      async attempt() {
        const outcome = await attempt(person, argsOf(call), { step: place });
        observe(call, place, outcome);
        if (outcome.status === "done")
          assert.ok(++runs === 1 && !stop.signal.aborted, "a request ran twice, or cancelled");
        return outcome;
      },
      present: async ({ id }) =>
        waits &&
        new Promise((wake) => {
          sleepers.push({ id, process, stop, wake: () => (wake(), untilRest()) });
          rest.resolve();
        }),
    }).then(
      () => rest.resolve(),
      (error) => rest.reject(error),
    );
    return first;
  }

  const actions = {
    ask,
    async answer({ index, choices }) {
      const question = pick([...questions.values()].toReversed(), index);
      if (!question) return;
      const offered = choices.filter((it) => question.shown.choices.includes(it));
      const wasWaiting = (await waitingQuestions(people[0])).some(({ id }) => id === question.id);
      assert.equal(wasWaiting, question.answer === undefined && question.closedIn === undefined, "the inbox is wrong");
      const epoch = (await people[0].contexts.get(CONTEXT)).epoch;
      const taken = await Promise.all(offered.map((it, at) => answer(people[at], question.id, it, { count: 3 })));
      assert.equal(
        taken.filter(Boolean).length,
        Number(wasWaiting && offered.length > 0),
        "not just one answer counts",
      );
      const given = offered[taken.indexOf(true)];
      // Two answers race, so one may be stamped on either side of the other's reset.
      const isRacedReset = wasWaiting && offered.length > 1 && offered.includes("new_chat");
      if (epoch !== (await people[0].contexts.get(CONTEXT)).epoch) reset();
      if (!given) return;
      Object.assign(question, { answer: given, answeredIn: world.epoch });
      if (given === "add_insider") world.insiders.add(question.call.to);
      if (given === "grant") world.grants.push({ to: question.call.to, left: 2 });
      if (isRacedReset) await actions.reset({ process: 0 });
    },
    async wake() {
      for (const sleeper of sleepers.splice(0)) await sleeper.wake();
    },
    async cancel({ index }) {
      const sleeper = pick(sleepers, index);
      if (!sleeper) return;
      sleepers = sleepers.filter((it) => it !== sleeper);
      const question = questions.get(sleeper.id);
      if (question.answer !== "deny") question.closedIn ??= world.epoch;
      if (question.answer && question.answer !== "deny" && question.answeredIn !== world.epoch) question.isSpent = true;
      sleeper.stop.abort();
      await sleeper.wake();
    },
    async reveal({ process }) {
      await people[process].contexts[RAISE](CONTEXT, { ...UNKNOWN, readers: null });
      world.isTainted = true;
    },
    async reset({ process }) {
      await powersOf(people[process]).resetContext(CONTEXT);
      reset();
    },
    restart({ process }) {
      people[process] = makePerson(backend, "local", 1);
      sleepers = sleepers.filter((it) => it.process !== process);
    },
  };
  for (const { kind, ...rest } of steps) await actions[kind](rest);
}

export const checkQuestions = (options) =>
  fc.check(fc.asyncProperty(STEPS, play), { seed: 20260504, numRuns: 300, ...options });
