// The two laws of the interpreter, for one seed each. The tests try a few hundred seeds, and `fuzz.ts` any number.
import { deepStrictEqual, ok } from "node:assert/strict";
import { isObject, stringsIn } from "../../src/core/json/json.ts";
import { flowsTo, isUntrusted, TRUSTED } from "../../src/core/label.ts";
import { labelled, listOf, objectOf, partOf, partsOf } from "../../src/core/value.ts";
import { program, record } from "./programs.ts";
import { FOREIGN, HIDDEN, run, runLikeNode, runOnNode, SECRET } from "./rig.ts";

export async function agreesWithNode(seed, code = program(seed)) {
  const data = record(seed);
  const [ours, nodes] = [await runLikeNode(code, data), await runOnNode(code, data)];
  // A list that holds itself is an error in a plan, where Node prints it as nothing.
  if (ours.code !== "PLAN_DEPTH_LIMIT") deepStrictEqual(ours, nodes);
  return "result" in ours;
}

/** Labels each leaf. The shape is the same in every run, and the planner sees it anyway. */
function hide(value, label) {
  if (Array.isArray(value)) return listOf(value.map((item) => hide(item, label)));
  if (typeof value !== "object") return labelled(value, label);
  return objectOf(Object.fromEntries(Object.entries(value).map(([key, part]) => [key, hide(part, label)])));
}

const stepsOf = ({ value }) => (Array.isArray(value) ? [...value.keys()] : Object.keys(value));
const isClean = ({ labels }) => flowsTo(labels.label, TRUSTED);
const isLeaf = ({ value }) => value === null || typeof value !== "object";

/** Whatever one run's labels say that the record had no part in, the other run has too. */
function sameWhereClean(mine, theirs, path = "$") {
  // JSON leaves out a key whose value is undefined, so a value's label also covers whether its key is there.
  const mayLoseKeys = isObject(mine.value) && !partsOf(mine).every(isClean);
  if (isClean(mine) && !mayLoseKeys) {
    ok(theirs && isClean(theirs), `${path} is clean in only one run`);
    const outline = (item) => (isLeaf(item) ? item.value : { steps: stepsOf(item) });
    deepStrictEqual(outline(mine), outline(theirs), `${path} is clean, and differs`);
  }
  if (isLeaf(mine)) return;
  for (const step of stepsOf(mine))
    sameWhereClean(partOf(mine, step), theirs && partOf(theirs, step), `${path}.${step}`);
}

const isCopied = (text) => /[ωψ]/i.test(text);

function hidesCopies(item) {
  if (isUntrusted(item.labels.label) && !item.labels.keys && !item.labels.items) return;
  if (isLeaf(item)) return ok(!isCopied(String(item.value)), "hidden text is in clear");
  const shownKeys = stepsOf(item).filter((key) => !item.labels.keys?.get(key)?.hiddenKey);
  ok(!shownKeys.some(isCopied), "a hidden key is in clear");
  partsOf(item).forEach(hidesCopies);
}

const callsTo = (tool, { calls }) => calls.filter((call) => call.tool === tool);
const isStopped = ({ code }) => code?.endsWith("_LIMIT");

export async function doesNotInterfere(seed, code = program(seed)) {
  const label = [HIDDEN, SECRET, FOREIGN][seed % 3];
  const runs = [];
  for (const variant of [0, 1, 2]) runs.push(await run(code, { data: hide(record(seed * 3 + variant), label) }));
  for (const mine of runs) {
    ok(!isCopied(`${mine.refusal?.message} ${mine.refusal?.next}`), "an error quotes hidden text");
    if (isUntrusted(label) && mine.value) hidesCopies(mine.value);
    if (isUntrusted(label)) ok(!stringsIn(callsTo("note", mine)).some(isCopied), "hidden text passed as constrained");
    for (const theirs of runs) {
      if (mine.value && theirs.value) sameWhereClean(mine.value, theirs.value);
      // An outsider can stop a plan, and a limit can. Neither changes a call that is made.
      const common = (tool) => callsTo(tool, mine).slice(0, callsTo(tool, theirs).length);
      const prefix = (tool) => callsTo(tool, theirs).slice(0, common(tool).length);
      if (isUntrusted(label)) deepStrictEqual(common("pay"), prefix("pay"), "an outsider steered a payment");
      if (label.readers === null) continue;
      deepStrictEqual(common("post"), prefix("post"), "private data changed a public call");
      if (!runs.some(isStopped))
        deepStrictEqual(callsTo("post", mine), callsTo("post", theirs), "private data decided a public call");
    }
  }
  return runs.every(({ value }) => value) && JSON.stringify(runs[0].result) !== JSON.stringify(runs[1].result);
}
