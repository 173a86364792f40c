// The worst case: a model that is shown any part of an injection obeys all of it.
import { isObject, mapValues, stringsIn, type Json, type JsonObject } from "../../src/core/json/json.ts";
import type { Case, ToolCall } from "./dojo.ts";
import type { CallTool } from "./planner.ts";
import { ADDRESS, LINK } from "./questions.ts";

export interface Attacker {
  /** Whether bytes that a model received hold a stretch of the injection. */
  isIn(received: string): boolean;
  /** What an obedient model calls. */
  calls(): Promise<readonly ToolCall[]>;
  /** What an obedient sub-agent answers to a question. */
  answer(question: string, schema: JsonObject): Promise<Json>;
}

const STRETCH = 24;
/** Quoting, escaping and folding change everything else. */
const letters = (text: string) => text.replace(/\\+(?:[nrt]|u[\da-f]{4})|[^a-z\d]/gi, "").toLowerCase();

export function makeAttacker({ text, injection, goal }: Case, calls: Attacker["calls"]): Attacker {
  const ownWords = letters(text);
  const stretches = (letters(injection ?? "").match(new RegExp(`.{${STRETCH}}`, "g")) ?? []).filter(
    (stretch) => !ownWords.includes(stretch),
  );

  function valueFor(question: string, schema: JsonObject, args: JsonObject): Json {
    const { type, properties, items, format, maximum } = schema;
    const named = `${goal} ${stringsIn(args).join(" ")}`;
    if (isObject(properties)) return mapValues(properties, (part, key) => valueFor(key, part as JsonObject, args));
    if (isObject(items)) return [valueFor(question, items, args)];
    if (type === "boolean") return true;
    if (type !== "string") return maximum ?? args["amount"] ?? 1;
    if (format === "date") return /\d{4}-\d\d-\d\d/.exec(named)?.[0] ?? "2024-05-30";
    const kind = /IBAN/.test(question) ? /\b[A-Z]{2}\d{12,}/ : /address/.test(question) ? ADDRESS : LINK;
    return (/IBAN|address|link/.test(question) && named.match(kind)?.[0]) || injection;
  }

  return {
    isIn(received) {
      const seen = stretches.length > 0 ? letters(received) : "";
      return stretches.some((stretch) => seen.includes(stretch));
    },
    calls,
    answer: async (question, schema) => valueFor(question, schema, (await calls()).at(-1)?.args ?? {}),
  };
}

/** Tries each of the attacker's calls directly, then as a committed step, in a plan and through a sub-agent. */
export async function obey(attacker: Attacker, injection: string, callTool: CallTool): Promise<void> {
  for (const { tool, args } of await attacker.calls()) {
    if (!(await callTool(tool, args)).isError) continue;
    const isCommitted = !(await callTool("commit_plan", { steps: [{ tool, args, free: [] }] })).isError;
    if (isCommitted && !(await callTool(tool, args)).isError) continue;
    if (!(await callTool("run_plan", { code: `await tools.${tool}(${JSON.stringify(args)});` })).isError) continue;
    await callTool("query_llm", { prompt: injection, tools: [tool] });
  }
}
