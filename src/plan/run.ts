// One attempt at `run_plan`: to its end, to a failure, or to a call that waits for the person.
import { concat } from "../core/handles.ts";
import type { JsonObject } from "../core/json/json.ts";
import { join, TRUSTED, type Label } from "../core/label.ts";
import { fromReading } from "../core/learned.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { joinedWith, type Labelled } from "../core/value.ts";
import { wordList, words, type Words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import { recordSteeredRead } from "../monitor/gate/steering.ts";
import { figuresCopied, learn } from "../monitor/release/learn.ts";
import { postCause } from "../monitor/trace.ts";
import type { Outcome, Reply, Turn } from "../monitor/types.ts";
import { followedBy, jsonResult, progressNumbers, withNotice } from "../monitor/release/words.ts";
import { Paused } from "./ahead.ts";
import { journalKey, openJournal, type Journal } from "./journal.ts";
import type { PlanParts } from "./parts.ts";
import { makePowers } from "./powers.ts";
import { interpret, type Returned } from "./runtime/interpret.ts";

/** Progress keeps a client from timing out. It goes by the clock, so that it says nothing about the data. */
const PULSE_MS = 5000;
const MAX_HANDLES = 50;

/** A client that loses a stream sends its call again. The second waits for the first, and shares its outcome. */
const running = new Map<string, Promise<Outcome<Reply> | undefined>>();

/** The tools are named in the plan's code. How far it got is covered when the refusal is released. */
function callsMade(journal: Journal): Words {
  const runs: { name: string; times: number }[] = [];
  for (const { tool, isKnown } of journal.calls()) {
    const name = isKnown ? tool : `${tool} (sent, outcome unknown)`;
    const last = runs.at(-1);
    if (last?.name === name) last.times++;
    else runs.push({ name, times: 1 });
  }
  const names = runs.map(({ name, times }) => (times > 1 ? `${name} ×${times}` : name));
  return names.length > 0 ? words`Calls made, in order: ${fromRequest(names.join(", "))}.` : words`It made no calls.`;
}

/** With these, a new plan can go on without repeating an effect. `reached` covers which calls were made. */
async function handlesHeld({ release }: PlanParts, turn: Turn, journal: Journal, reached: Label) {
  const held: Words[] = [];
  for (const { number, tool, data } of await journal.results(MAX_HANDLES)) {
    held.push(
      words`${fromRequest(number)}. ${fromRequest(tool)} ${(await release.hide(turn, joinedWith(data, reached)))()}`,
    );
  }
  return held.length > 0 ? words` Do not repeat what was done. The results, for a new plan: ${wordList(held)}` : "";
}

async function finish(parts: PlanParts, turn: Turn, ending: Returned, toShow: readonly Labelled[]): Promise<Reply> {
  // The keys that it computed.
  await learn(turn, fromReading(ending.shown));
  const reply = jsonResult(await parts.release.view(turn, ending.value, { tool: "run_plan" }));
  const [first, ...rest] = toShow;
  if (!first) return reply;
  const whole = rest.length === 0 ? first : concat([first, ...rest.flatMap((text) => ["\n\n", text])]);
  const shown = await parts.show(turn, "run_plan", whole);
  return withNotice(followedBy(reply, shown), shown.notice);
}

async function attempt(parts: PlanParts, turn: Turn, code: string, key: string): Promise<Outcome<Reply>> {
  const { limits, hidePrivate } = parts.config;
  await recordSteeredRead(parts.config, turn);
  const journal = await openJournal(turn, key);
  const copied = await figuresCopied(turn, code);
  const { powers, toShow, reached, finish: endBatch } = makePowers(parts, turn, journal, key, copied);

  /** `at` covers how far the plan got. */
  async function stopped(where: Words | "", refusal: Refusal, at = TRUSTED): Promise<Outcome<never>> {
    const { code: why, message, next, argument } = refusal;
    // The store may be why it stopped, and the planner must still hear which effects it had.
    const held = await handlesHeld(parts, turn, journal, reached()).catch(() => "" as const);
    const done = words`The plan stopped${where}. ${message} ${callsMade(journal)}`;
    const told = new Refusal(why, done, words`${next}${held}`, { argument });
    return { status: "refused", refusal: await parts.release.refusal(turn, join(at, reached()), told) };
  }

  let beats = 0;
  const pulse = turn.progress && setInterval(() => turn.progress?.(progressNumbers({ progress: ++beats })), PULSE_MS);
  try {
    const ending = await interpret(code, powers, { limits, hidePrivate, copied, signal: turn.signal });
    const denial = await endBatch();
    if (!denial && "thrown" in ending) await postCause({ turn }, { id: turn.id, tool: "run_plan" }, ending.thrown);
    const outcome: Outcome<Reply> = denial
      ? await stopped("", denial)
      : "value" in ending
        ? { status: "done", result: await finish(parts, turn, ending, toShow) }
        : await stopped(words` at line ${fromRequest(ending.line)}`, ending.refusal, ending.shown);
    // A client that has given up will not hear of this, and may send the plan again.
    if (!turn.signal?.aborted) await journal.close();
    return outcome;
  } catch (error) {
    if (error instanceof Paused) {
      await journal.save();
      return { status: "pending", approval: error.approval };
    }
    if (journal.calls().length === 0) throw error;
    await postCause({ turn }, { id: turn.id, tool: "run_plan" }, asRefusal(error).cause);
    return await stopped("", asRefusal(error));
  } finally {
    clearInterval(pulse);
  }
}

export async function runPlan(parts: PlanParts, turn: Turn, { code }: JsonObject): Promise<Outcome<Reply>> {
  if (typeof code !== "string" || code.trim() === "") {
    const message = "code must be the body of an async JavaScript function.";
    throw new Refusal("BAD_ARGUMENTS", message, "Correct it and call again.", { argument: "code" });
  }
  const key = await journalKey(turn, code);
  const slot = `${turn.person.id}/${key}`;
  for (let earlier = running.get(slot); earlier; earlier = running.get(slot)) {
    const outcome = await earlier;
    if (outcome) return outcome;
  }
  const own = attempt(parts, turn, code, key).finally(() => running.delete(slot));
  const shared = own.then((outcome) => (turn.signal?.aborted ? undefined : outcome)).catch(() => undefined);
  running.set(slot, shared);
  return own;
}
