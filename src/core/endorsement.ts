// Endorsement: the person has read a source, or exact content, and answers for it. docs/reference/asking-less.md has the argument.
import { isAmong, type Label } from "./label.ts";
import type { Step } from "./handles.ts";
import { isObject, wrapperKey } from "./json/json.ts";
import { listOf, partOf, partsOf, type Labelled, type LabelTree } from "./value.ts";

/** Trusted, if all that it is due to has been endorsed. It stays as private as it was. */
export function unsafeCleared(label: Label, endorsed: readonly string[]): Label {
  const { doubts = [], readers, sources } = label;
  const isCleared = doubts.length > 0 && doubts.every((it) => isAmong(it, endorsed));
  return isCleared ? { integrity: "trusted", readers, sources } : label;
}

/** It stays as private as it was. */
function trustAll({ label: { readers, sources }, keys, items, origin, hiddenKey, conversation }: LabelTree): LabelTree {
  return {
    label: { integrity: "trusted", readers, sources },
    ...(keys && { keys: new Map([...keys].map(([key, part]) => [key, trustAll(part)])) }),
    ...(items && { items: items.map(trustAll) }),
    ...(origin && { origin }),
    ...(hiddenKey && { hiddenKey }),
    ...(conversation && { conversation }),
  };
}

/** A key has no label of its own, so of an entry that is named by position only the value can be trusted. */
function trustEntries(whole: Labelled, keys: readonly string[], [step, ...rest]: readonly Step[]): LabelTree {
  if (typeof step === "object" && rest.length > 0) return trustEntries(whole, keys.slice(step.from, step.to), rest);
  const [member = "value", ...inner] = rest;
  if (member !== "value" || step === undefined || typeof step === "string") return whole.labels;
  const named = typeof step === "number" ? keys.slice(step, step + 1) : keys.slice(step.from, step.to);
  return named.reduce((labels, key) => unsafeTrust({ ...whole, labels }, [key, ...inner]), whole.labels);
}

/** The labels of a value after the person has vouched for the part at `steps`. All else keeps its label. */
export function unsafeTrust(whole: Labelled, [step, ...rest]: readonly Step[]): LabelTree {
  const { labels } = whole;
  if (step === undefined) return trustAll(labels);
  if (typeof step === "string") {
    const part = partOf(whole, step);
    if (!part) return labels;
    // They have read the value, and not its key.
    const isHidden = labels.keys?.get(step)?.hiddenKey ?? !labels.keys?.has(step);
    const trusted: LabelTree = { ...unsafeTrust(part, rest), ...(isHidden && { hiddenKey: true }) };
    return { ...labels, keys: new Map(labels.keys).set(step, trusted) };
  }
  if (isObject(whole.value)) return trustEntries(whole, Object.keys(whole.value), [step, ...rest]);
  const parts = partsOf(whole);
  const { from, to } = typeof step === "number" ? { from: step, to: step + 1 } : step;
  const range = parts.slice(from, to);
  const changed =
    typeof step === "number"
      ? range.map((part) => unsafeTrust(part, rest))
      : (unsafeTrust(listOf(range, labels.label), rest).items?.slice() ?? []);
  return { ...labels, items: parts.map((part, index) => changed[index - from] ?? part.labels) };
}

/** The value itself. JSON text can hold more than its value does, and the person read only the value. */
export const unsafeVouched = (whole: Labelled, steps: readonly Step[]): Labelled => ({
  ...whole,
  text: wrapperKey(whole.value, whole.text) === undefined ? undefined : whole.text,
  labels: unsafeTrust(whole, steps),
});
