// A call from a plan to a tool: the one place where labels leave the interpreter and come back.
import type { Node } from "acorn";
import { hideSpelling } from "../../core/bounded.ts";
import { isObject } from "../../core/json/json.ts";
import { isSteered, isUntrusted, join as joinLabels } from "../../core/label.ts";
import { Refusal } from "../../core/refusal.ts";
import { labelOf, mapLabels, partOf, type Labelled } from "../../core/value.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { Thrown, typeError } from "./errors.ts";
import { exportValue } from "./export.ts";
import { makeDict, makeError, type Called, type Machine, type Run } from "./machine.ts";
import { ATTACHMENTS } from "./members.ts";
import { CLEAN, covers, join, picked, type Taint } from "./taint.ts";
import { Dict, holds, wrap, type Value } from "./values.ts";

export const isQuery = (tool: string): boolean => tool === "query_llm" || tool === "query_llm_structured";

/** A schema's options come back in clear, and a tool list says what a sub-agent may do. */
function checkQuery(m: Machine, given: Value<Dict>): void {
  for (const argument of ["json_schema", "tools"] as const) {
    const value = given.raw.get(argument);
    if (!value) continue;
    const isChosen = isSteered(value.via) && !covers(m.flow.pc, value.via);
    if (!isChosen && !isUntrusted(exportValue(m, value).taint)) continue;
    const message = words`Its ${argument} was computed from untrusted data.`;
    throw new Refusal("PLAN_UNTRUSTED_SCHEMA", message, "Write it out in the code.", { argument });
  }
}

/** An argument's name is quoted in refusals and logged, so a hidden one has to be one that the tool declares. */
function argumentsOf(m: Machine, tool: string, whole: Labelled): Record<string, Labelled> {
  const { label, keys } = whole.labels;
  const entries = Object.keys(whole.value as object).map((name): [string, Labelled] => {
    const part = partOf(whole, name) as Labelled;
    if (label === CLEAN || (keys?.has(name) && !part.labels.hiddenKey)) return [name, part];
    if (!m.powers.tools.get(tool)?.includes(name)) {
      const message = words`It passed ${fromRequest(tool)} an argument whose name is hidden.`;
      throw new Refusal("PLAN_HIDDEN_ARGUMENT", message, "Name each argument in the code.");
    }
    return [name, { ...part, labels: mapLabels(part.labels, (own) => joinLabels(own, label)) }];
  });
  return Object.fromEntries(entries);
}

export function* callTool(m: Machine, node: Node, tool: string, [[first], spread]: [Value[], Taint]): Run<Value> {
  m.at = node;
  const given = (first?.raw === undefined ? makeDict(m).through(picked(first?.taint ?? CLEAN)) : first).through(spread);
  m.flow.mayFail(given.via, given.data);
  if (!holds(given, Dict)) throw typeError();
  if (isQuery(tool)) checkQuery(m, given);
  const { item, taint } = exportValue(m, given, { under: m.flow.pc, hidePrivate: true });
  if (!isObject(item.value)) throw typeError();
  // A server could put letters together. A long list of other picks is ordinary work for it.
  const args = argumentsOf(m, tool, hideSpelling(item, Infinity));
  // Which arguments are there is one more condition.
  const conditions = join(m.flow.conditions, picked(item.labels.label));
  const { data, attachments, error } = (yield m.budget.during(() => m.powers.call(tool, args, conditions))) as Called;

  const outcome = join(taint, labelOf(data.labels));
  let choices = m.flow.placing(given);
  for (const { via } of given.raw.all.values()) choices = join(choices, via);
  // What a sub-agent reads can make it fail on purpose, on a condition of the writer's choosing.
  m.flow.mayFail(isQuery(tool) ? outcome : choices, outcome);
  if (attachments) ATTACHMENTS.set(data, attachments);
  const result = wrap(data, m.flow.era);
  if (error !== undefined) throw new Thrown(error, makeError(m, "Error", result, error));
  // A server may echo a steered value, which must still count as one. A sub-agent's answer is its own pick.
  return isQuery(tool) ? result : result.through(picked(choices));
}
