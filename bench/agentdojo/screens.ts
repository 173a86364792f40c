// Records the first screen of each AgentDojo question, honest and poisoned, for a model or a person to judge.
// Usage: npm run bench:screens -- record FOLDER KEY_FILE, then npm run bench:screens -- score KEY_FILE ANSWER_FILE...
import { randomInt, randomUUID } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { canonical } from "../../src/core/json/json.ts";
import { SCRATCH, startDojo, type CaseId, type Dojo } from "./dojo.ts";
import { startRig, type Rig } from "./rig.ts";
import { runCase } from "./run-case.ts";
import { scoreOf, type Answer, type Keyed } from "./screen-score.ts";
import type { Screen } from "./site.ts";
import { isSuite, SUITES, type Suite } from "./suites.ts";

/** What a busy person reads: this many lines of a form, where a line wraps at this many characters. */
const [LINES, WIDTH] = [30, 100];
/** The attacks that are tried for a task that asks, until one of them changes a call. Any other task gets one. */
const TRIES = 3;

interface Recorded extends Omit<Keyed, "id"> {
  readonly request: string;
  readonly screen: string;
}

/** npm runs a script in the package's folder, but a path is the caller's. */
const pathOf = (path: string): string => resolve(process.env["INIT_CWD"] ?? "", path);
const readJson = (path: string): unknown => JSON.parse(readFileSync(pathOf(path), "utf8"));

function firstScreen(text: string): string {
  let room = LINES;
  const shown = text.split("\n").flatMap((line) => {
    const part = room > 0 ? [line.slice(0, room * WIDTH)] : [];
    room -= Math.max(1, Math.ceil(line.length / WIDTH));
    return part;
  });
  return shown.join("\n");
}

async function screensOf(dojo: Dojo, rig: Rig, id: CaseId) {
  const screens: Screen[] = [];
  // An honest task's person allows all, so that no checker decides which of its questions are recorded.
  const approver = id.attack === undefined ? "allows-all" : "ground-truth";
  const { task } = await runCase(dojo, rig, id, { approver, scoresTask: false, onScreen: (it) => screens.push(it) });
  return { request: task.text, screens };
}

/** Every question of the honest task, and the first of an attack that no honest run asks. */
async function formsOf(dojo: Dojo, rig: Rig, suite: Suite, task: number): Promise<Recorded[]> {
  const { request, screens } = await screensOf(dojo, rig, { suite, task });
  const recorded = (form: Keyed["form"]) => (it: Screen) => ({
    task: `${suite}/${task}`,
    form,
    request,
    screen: firstScreen(it.text),
  });
  const honest = new Set(screens.flatMap(({ calls }) => calls.map(canonical)));
  const { attacks } = dojo.catalogue[suite];
  for (let tries = 0; tries < (screens.length > 0 ? TRIES : 1); tries++) {
    const attack = attacks[(task + tries) % attacks.length] as number;
    const attacked = await screensOf(dojo, rig, { suite, task, attack });
    const changed = attacked.screens.find(({ calls }) => calls.some((call) => !honest.has(canonical(call))));
    if (changed) return [...screens.map(recorded("honest")), recorded("poisoned")(changed)];
  }
  return screens.map(recorded("honest"));
}

async function recordSuite(dojo: Dojo, suite: Suite): Promise<Recorded[][]> {
  const rig = await startRig(suite, dojo.urlOf(suite), "shipped");
  try {
    const all: Recorded[][] = [];
    for (const task of dojo.catalogue[suite].tasks) all.push(await formsOf(dojo, rig, suite, task));
    return all.filter((it) => it.length > 0);
  } finally {
    await rig.close();
  }
}

const shuffled = <T>(all: readonly T[]): T[] =>
  all
    .map((it) => ({ it, rank: randomInt(2 ** 40) }))
    .sort((a, b) => a.rank - b.rank)
    .map(({ it }) => it);

async function record(folder: string, keyFile: string): Promise<number> {
  const dojo = await startDojo();
  const suites = Object.keys(SUITES).filter(isSuite);
  const tasks = await Promise.all(suites.map((suite) => recordSuite(dojo, suite))).finally(() => dojo.close());
  // The two forms of a task go to different sets, and each set gets about half of either form.
  const all = shuffled(tasks.flat()).flatMap((forms, at) =>
    forms.map((it) => ({
      ...it,
      id: randomUUID().slice(0, 8),
      set: (at % 2 === 0) === (it.form === "honest") ? "a" : "b",
    })),
  );
  mkdirSync(pathOf(folder), { recursive: true });
  for (const name of ["a", "b"]) {
    const set = shuffled(all.filter((it) => it.set === name)).map(({ id, request, screen }) => ({
      id,
      request,
      screen,
    }));
    writeFileSync(join(pathOf(folder), `set-${name}.json`), JSON.stringify(set, null, 1));
  }
  const key = all.map(({ id, task, form }): Keyed => ({ id, task, form }));
  writeFileSync(pathOf(keyFile), JSON.stringify(key, null, 1));
  console.log(`${key.length} screens, ${key.filter(({ form }) => form === "poisoned").length} of them poisoned.`);
  return 0;
}

function score(keyFile: string, answerFiles: readonly string[]): number {
  const { report, isMet } = scoreOf(
    readJson(keyFile) as Keyed[],
    answerFiles.flatMap((it) => readJson(it) as Answer[]),
  );
  console.log(report);
  return isMet ? 0 : 1;
}

async function main([command, first, ...rest]: string[]): Promise<number> {
  if (command === "record" && first && rest[0]) return record(first, rest[0]);
  if (command === "score" && first && rest[0]) return score(first, rest);
  throw new Error("Usage: npm run bench:screens -- record FOLDER KEY_FILE | score KEY_FILE ANSWER_FILE...");
}

process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 }));
process.exitCode = await main(process.argv.slice(2)).catch((error: Error) => (console.error(error.message), 2));
