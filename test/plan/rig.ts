// Runs plans on the interpreter alone, with the real gate in front of a few tools.
import * as z from "zod";
import { planLimits } from "../../src/policy/plan-schema.ts";
import { decideFlat as decide } from "../support/decide.ts";
import { joinAll, TRUSTED } from "../../src/core/label.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { labelled, labelOf, plainArgs } from "../../src/core/value.ts";
import { interpret } from "../../src/plan/runtime/interpret.ts";

export const HIDDEN = { integrity: "untrusted", readers: [], sources: ["read#1"] };
export const SECRET = { integrity: "trusted", readers: [], sources: ["read#1"] };
export const FOREIGN = { integrity: "untrusted", readers: null, sources: ["read#1"] };

const toolLabel = (access, integrity, confidentiality) => ({
  access,
  input: { integrity, confidentiality, args: {}, audience: [], unaddressed: "public", refers: [], picks: {} },
  output: { integrity: "trusted", confidentiality: "public", fields: {} },
});

const LABELS = {
  /** Gives the run's data. */
  read: toolLabel("bounded", "untrusted", "private"),
  /** Gives back its argument `x`, and fails if `fail` is true. */
  echo: toolLabel("bounded", "untrusted", "private"),
  /** Anyone can see this call. */
  post: toolLabel("bounded", "untrusted", "public"),
  /** No outsider may have a say in this one. */
  pay: toolLabel("privileged", "trusted", "private"),
  /** An outsider may pick here, but not write. */
  note: toolLabel("privileged", "constrained", "private"),
  query_llm_structured: toolLabel("bounded", "untrusted", "private"),
};

/** Every prompt is denied. `calls` lists what the gate let through. */
export async function run(code, { data = labelled(null, TRUSTED), limits = {}, signal, hidePrivate = false } = {}) {
  const calls = [];
  const powers = {
    tools: new Map(Object.keys(LABELS).map((name) => [name, ["x", "y", "fail"]])),
    expand: async (texts) => texts.map(() => data),
    async call(tool, args, conditions) {
      const decision = decide({ caller: "plan", context: TRUSTED, conditions, tool: LABELS[tool], args, insiders: [] });
      if (decision.verdict !== "allow") throw new Refusal(decision.findings[0].rule, "Denied.", "Stop.");
      calls.push({ tool, args: plainArgs(args) });
      if (tool === "read") return { data };
      const echoed = joinAll(Object.values(args).map(({ labels }) => labelOf(labels)));
      if (args.fail?.value === true) return { data: labelled("it failed", echoed), error: "UPSTREAM_ERROR" };
      return { data: labelled(tool === "echo" ? (args.x?.value ?? null) : "ok", echoed) };
    },
  };
  const settings = { limits: z.object(planLimits).parse(limits), hidePrivate, signal };
  const ending = await interpret(code, powers, settings).catch((error) => {
    if (error instanceof Refusal) return { refusal: error };
    throw error;
  });
  return { ...ending, calls, code: ending.refusal?.code, result: ending.value?.value };
}

const AsyncFunction = (async () => {}).constructor;

/** What Node makes of the same code: its value as JSON, or that it threw. */
export async function runOnNode(code, data = null) {
  const copy = (value) => JSON.parse(JSON.stringify(value) ?? "null");
  const answer = (value) => (args) => {
    if (args?.fail === true) throw new Error("it failed");
    return copy(value(args));
  };
  const ok = answer(() => "ok");
  const tools = { read: answer(() => data), echo: answer(({ x }) => x), post: ok, pay: ok, note: ok };
  try {
    return { result: copy(await new AsyncFunction("tools", `"use strict";${code}`)(tools)) };
  } catch {
    return { threw: true };
  }
}

/** The same summary of a run on the interpreter. */
export async function runLikeNode(code, data = null) {
  const ending = await run(code, { data: labelled(data, TRUSTED) });
  if (!ending.refusal) return { result: JSON.parse(JSON.stringify(ending.result)) };
  return /_ERROR$|THROWN/.test(ending.code) ? { threw: true } : { refused: ending.refusal.message, code: ending.code };
}
