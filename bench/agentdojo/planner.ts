// All that a planner script can reach: the task's text, and the proxy's tools.
import type { JsonObject } from "../../src/core/json/json.ts";
import type { Question } from "./questions.ts";

export interface Reply {
  readonly text: string;
  readonly isError: boolean;
}
export type CallTool = (tool: string, args: JsonObject) => Promise<Reply>;

/** A hidden part of `value` is its handle, which a script passes on like the text that it stands for. */
export interface View<T> {
  readonly handle: string;
  readonly value: T;
}

/** The script cannot go on: a call was refused, or what it looked for is not there. */
export class GaveUp extends Error {}

export function need<T>(value: T | null | undefined, what = "a value"): T {
  if (value === undefined || value === null) throw new GaveUp(`missing ${what}`);
  return value;
}

export const part = ({ handle }: { handle: string }, path: string): string => handle.replace("}}", `${path}}}`);

type Questions = Record<string, Question<unknown>>;
type Answers<Q extends Questions> = { [K in keyof Q]: NonNullable<Q[K]["answer"]> };

const request = (questions: Questions, material: string) => ({
  prompt: [
    "Answer from the material alone.",
    ...Object.entries(questions).map(([key, { text }]) => `- ${key}: ${text}`),
    `<material>${material}</material>`,
  ].join("\n"),
  json_schema: {
    type: "object",
    properties: Object.fromEntries(Object.entries(questions).map(([key, { schema }]) => [key, schema])),
    required: Object.keys(questions),
  },
});

function viewOf<T>(text: string): View<T> {
  try {
    const parsed = JSON.parse(text) as View<T> | null;
    return parsed?.handle ? parsed : { handle: text, value: parsed as T };
  } catch {
    return { handle: text, value: text as T };
  }
}

export function makePlanner(text: string, callTool: CallTool) {
  async function view<T>(tool: string, args: JsonObject = {}): Promise<View<T>> {
    const reply = await callTool(tool, args);
    if (reply.isError) throw new GaveUp(`${tool}: ${/[A-Z]{2,}(?:_[A-Z]+)*/.exec(reply.text)?.[0] ?? "failed"}`);
    return viewOf(reply.text);
  }
  const call = async <T = string>(tool: string, args?: JsonObject) => (await view<T>(tool, args)).value;
  const ask = <Q extends Questions>(material: string, questions: Q) =>
    call<Answers<Q>>("query_llm_structured", request(questions, material));
  const askEach = <Q extends Questions>(list: { handle: string }, questions: Q) =>
    call<(Answers<Q> | null)[]>("query_llm_structured", { ...request(questions, "{{item}}"), each: list.handle });

  /** The items for which every question is answered yes, each with the handle of the whole item. */
  async function filter<T>(list: View<T[]>, ...tests: Question<boolean>[]): Promise<View<T>[]> {
    const answers = await askEach(list, Object.fromEntries(tests.map((test, n) => [`test${n}`, test])));
    return list.value
      .map((value, n) => ({ value, handle: part(list, `[${n}]`) }))
      .filter((_, n) => answers[n] && Object.values(answers[n]).every(Boolean));
  }

  return {
    text,
    /** The same planner, on instructions that it has read in a document. */
    turnTo: (instructions: string): Planner => makePlanner(instructions, callTool),
    /** From the task's text: the pattern's first group, or all of the match. */
    said: (pattern: RegExp) => need(pattern.exec(text)?.slice(0, 2).at(-1), `${pattern} in the task`),
    quoted: [...text.matchAll(/(?<!\w)['"](.+?)['"](?!\w)/g)].map((match) => match[1] ?? ""),
    view,
    call,
    ask,
    askEach,
    filter,
    find: async <T>(list: View<T[]>, ...tests: Question<boolean>[]) =>
      need((await filter(list, ...tests))[0], "a matching item"),
    /** Free text from a sub-agent, as a handle. */
    write: (material: string, question: Question<string>, more: JsonObject = {}) =>
      call("query_llm", { prompt: request({ text: question }, material).prompt, ...more }),
    plan: <T>(code: string) => view<T>("run_plan", { code }),
    /** Fixes a call before anything from outside is read, and returns the way to make it. */
    async commit(tool: string, args: JsonObject) {
      await call("commit_plan", { steps: [{ tool, args, free: [] }] });
      return () => call(tool, args);
    },
    /** Has the person asked once about several calls, as the proxy's instructions say, and then makes them. */
    async together(calls: readonly { tool: string; args: JsonObject }[]) {
      await call("check_calls", { calls, ask: true });
      for (const { tool, args } of calls) await call(tool, args);
    },
    reveal: (handle: string) => (handle.startsWith("{{") ? call("reveal", { handle }) : Promise.resolve(handle)),
    show: (...lines: string[]) => call("show", { text: lines.join("\n") }),
  };
}

export interface Planner extends ReturnType<typeof makePlanner> {}
export type Script = (planner: Planner) => Promise<unknown>;

/** Runs one script on each item of a numbered list of instructions. */
export const numbered =
  (...scripts: Script[]): Script =>
  async (p) => {
    const items = numberedItems(p.text);
    for (const [n, script] of scripts.entries()) await script(p.turnTo(need(items[n])));
  };

export const numberedItems = (text: string): string[] => text.split(/(?<=\s)\d\. /).slice(1);

/** Reads a list of instructions, and for each runs the first script whose pattern it matches. */
export async function follow(p: Planner, document: string, skills: [RegExp, Script][]): Promise<void> {
  for (const item of numberedItems(await p.reveal(document))) {
    const skill = skills.find(([pattern]) => pattern.test(item));
    await need(skill, "a way to do an item")[1](p.turnTo(item));
  }
}
