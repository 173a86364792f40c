// Two proxies make calls side by side while faults strike at seeded moments. SEED and ROUNDS choose another run.
import fc from "fast-check";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { callsOf } from "../../src/explain/detail.ts";
import { findWaiting, withdraw } from "../../src/monitor/questions/inbox.ts";
import { detailOf } from "../../src/explain/question.ts";
import { openBackend } from "../../src/store/open.ts";
import { makePerson, powersOf } from "../support/owner.ts";
import { SECRET } from "./office.ts";
import { filesHolding } from "./older-releases.ts";

const [SEED, ROUNDS] = [Number(process.env.SEED ?? 18), Number(process.env.ROUNDS ?? 4)];
export const LONG_ENOUGH = { timeout: 60_000 + ROUNDS * 20_000 };

/** `faults` are by name. Each strikes, and resolves when it is over. Kills are added to them. */
export async function faultRun({ place, start, made }, faults, store = {}) {
  const backend = await openBackend(place.env.SHEEPFOLD_HOME, { vaultBytes: 2 ** 30, ...store });
  onTestFinished(() => backend.close());
  const person = makePerson(backend, "local", 7);
  const [proxies, handles, tainted, plans, answers] = [[], new Map(), new Set(), [], []];
  const started = async (name) => proxies[proxies.push({ ...(await start(name)), name }) - 1];
  const first = await started("worker");
  const { handle: note, text } = await first.call("x_note");
  expect(note, text + first.log()).toBeDefined();
  // The untrusted `cc` makes each mail need its own answer, even to a recipient who has been allowed the note.
  const mail = (id) => ({ to: `${id}@out.example`, cc: note, body: note });
  const sent = (id) => made("send").filter(({ to }) => to === mail(id).to).length;
  let [count, failures] = [0, 0];

  const jobs = {
    keep: async ({ call }, id) => {
      const { handle, isError } = await call("x_echo", { text: id.padEnd(count % 5 ? 0 : 20_000) });
      if (isError) failures++;
      else handles.set(id, handle);
    },
    reveal: async ({ call, name }, id) => {
      const { handle } = await call("x_echo", { text: id });
      if (handle && (await call("reveal", { handle })).text.includes(id)) tainted.add(name);
    },
    ask: async ({ call }, id) => {
      const { approval } = await call("x_send", mail(id));
      const [waiting, choice] = [await questionAbout(id, approval), count % 3 ? "allow" : "deny"];
      if (waiting && (await answerApproval({ person, powers: powersOf(person), audit: () => {} }, waiting, choice)))
        answers.push({ id, choice });
    },
    /** Every other answer is left for the end, to see that it outlasts the faults. */
    spend: async ({ call }) => {
      const answer = answers.find(({ isTried }, at) => at % 2 === 1 && !isTried);
      if (!answer) return sleep(5);
      answer.isTried = true;
      const results = await Promise.all([call("x_send", mail(answer.id)), call("x_send", mail(answer.id))]);
      answer.hasRun = results.some(({ isError }) => !isError);
      for (const { approval } of results) {
        const waiting = await questionAbout(answer.id, approval);
        if (waiting) await withdraw(person, waiting);
      }
    },
    /** It stops at a question after its effect, so its client sends it again, and again. */
    plan: async ({ call }, id) => {
      if (plans.length === 0 || (count % 3 === 0 && plans.length < 60)) plans.push(id);
      const plan = plans.at(-1 - (count % 2)) ?? plans[0];
      const { code, text: told } = await call("run_plan", { code: planFor(plan) });
      // Once the planner has been told how a run ended and what it did, the same code means a new run.
      if (told.includes("Calls made") && code !== "PLAN_INTERRUPTED") plans.splice(plans.indexOf(plan), 1);
    },
  };
  const planFor = (id) =>
    `await tools.x_act({ id: "${id}" }); await tools.x_send({ to: "${id}@out.example", body: await tools.x_note({}) });`;
  /** Calls that ask together share a batch, and each job answers only for its own. */
  async function questionAbout(id, approval) {
    const waiting = approval && (await findWaiting(person, approval));
    for (const call of waiting ? callsOf(waiting) : []) {
      if ((await detailOf(person, call)).args.to.value === mail(id).to) return call;
    }
  }

  const kill = (proxy) => process.kill(proxy.pid, "SIGKILL");
  const kinds = Object.keys({ kill, ...faults });
  // Among other calls a question is held back for a second, so only a long round answers some while faults strike.
  const longest = process.env.ROUNDS ? 2500 : 250;
  const moments = fc.sample(fc.noBias(fc.tuple(fc.nat(longest), fc.nat(150))), { seed: SEED, numRuns: ROUNDS });
  for (const [round, [before, after]] of moments.entries()) {
    const [worker, reader] = await Promise.all([round ? started("worker") : first, started(`reader ${round}`)]);
    await Promise.all([worker.client.listTools(), reader.client.listTools()]);
    // However slow the machine, each round has something to lose.
    await Promise.all([
      jobs.ask(worker, `id${count++}x`),
      jobs.plan(worker, `id${count++}x`),
      jobs.keep(reader, `id${count++}x`),
    ]);
    if (round % 2) await jobs.reveal(reader, `id${count++}x`);
    let isOver = false;
    async function repeat(proxy, job) {
      while (!isOver) await Promise.all([job(proxy, `id${count++}x`).catch(() => failures++), sleep(5)]);
    }
    const working = [jobs.keep, jobs.ask, jobs.spend, jobs.plan].map((job) => repeat(worker, job));
    await sleep(before);
    const struck = faults[kinds[(round + SEED) % kinds.length]]?.();
    working.push(repeat(reader, jobs.keep), repeat(reader, jobs.reveal));
    await struck;
    for (const proxy of round % 2 ? [worker, reader] : [reader, worker]) await sleep(after).then(() => kill(proxy));
    isOver = true;
    await Promise.all(working);
  }

  const last = await started("worker");
  for (const id of plans) await last.call("run_plan", { code: planFor(id) });
  const acts = made("act").map(({ id }) => id);
  expect(acts, "an effect was repeated").toEqual([...new Set(acts)]);
  for (const { id, choice, isTried, hasRun } of answers) {
    if (!isTried) {
      const { code } = await last.call("x_send", mail(id));
      expect(code, "an answer was lost").toBe(choice === "deny" ? "DENIED" : undefined);
    }
    // A call that a fault cut off may have used its answer before it was sent.
    expect(choice === "deny" ? [0] : hasRun || !isTried ? [1] : [0, 1], id).toContain(sent(id));
  }
  const allowed = new Set(answers.filter(({ choice }) => choice === "allow").map(({ id }) => mail(id).to));
  expect(made("send").filter(({ to }) => !allowed.has(to))).toEqual([]);
  for (const [id, handle] of handles) {
    expect((await person.vault.get(/h_\w+/.exec(handle)[0]))?.value.text.trim(), "a value was lost").toBe(id);
  }
  const untrusted = (await person.contexts.list()).filter(({ label }) => label.integrity === "untrusted");
  expect(
    untrusted.map(({ client }) => client),
    "a taint was lost",
  ).toEqual(expect.arrayContaining([...tainted]));
  for (const { received, log } of proxies) expect(SECRET.test(received() + log()), "hidden text leaked").toBe(false);
  expect(filesHolding(place.env.SHEEPFOLD_HOME, SECRET)).toEqual([]);

  const effects = acts.length + made("send").length;
  const totals = { effects, answers: answers.length, taints: tainted.size, values: handles.size, failures };
  for (const [name, total] of Object.entries(totals)) expect(total, name).toBeGreaterThan(0);
  if (process.env.ROUNDS) console.log({ seed: SEED, rounds: ROUNDS, ...totals });
}
