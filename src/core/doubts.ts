// Which stored results a value's lack of trust is due to. The person can endorse those.
import { extended } from "./extended.ts";
import { controlOf } from "./rules/control.ts";
import type { Finding, Judged } from "./decision.ts";
import { own } from "./json/json.ts";
import { isUntrusted, isWorse, join, type Integrity, type Label } from "./label.ts";
import { Rows } from "./rows.ts";
import { labelOf, mapLabels, type Args, type LabelTree } from "./value.ts";

export type Place = readonly (string | number)[];

const partsIn = ({ keys, items }: LabelTree): LabelTree[] => [...(keys?.values() ?? new Set(items))];

export const hasLongList = (tree: LabelTree): boolean => tree.items instanceof Rows || partsIn(tree).some(hasLongList);

/**
 * Puts a result down to itself, stored as `id`, and to whatever chose the request. Each part at one of `places` that has
 * labels of its own is a source by itself.
 */
export function attributed(labels: LabelTree, id: string, places: readonly Place[], passed: Label): LabelTree {
  function dueTo(tree: LabelTree, source: string): LabelTree {
    const { doubts } = join({ integrity: "constrained", readers: null, sources: [], doubts: [source] }, passed);
    const made = new Map<Label, Label>();
    return mapLabels(tree, (label) => {
      if (!made.has(label)) made.set(label, label.integrity === "trusted" ? label : extended(label, { doubts }));
      return made.get(label) as Label;
    });
  }
  function at(tree: LabelTree, [step, ...rest]: Place, source: string): LabelTree {
    if (step === undefined) return dueTo(tree, source);
    const part = typeof step === "string" ? tree.keys?.get(step) : tree.items?.at(step);
    if (!part) return tree;
    return typeof step === "string"
      ? { ...tree, keys: new Map(tree.keys).set(step, at(part, rest, source)) }
      : { ...tree, items: tree.items?.slice().with(step, at(part, rest, source)) };
  }
  return places.reduce((tree, place, index) => at(tree, place, `${id}#${index}`), dueTo(labels, id));
}

function doubtsWorseThan(accepted: Integrity, tree: LabelTree): string[] {
  if (tree.items instanceof Rows) return doubtsWorseThan(accepted, { label: labelOf(tree) });
  const here = isWorse(tree.label.integrity, accepted) ? (tree.label.doubts ?? []) : [];
  return [...here, ...partsIn(tree).flatMap((part) => doubtsWorseThan(accepted, part))];
}

export const untrustedSourcesOf = (args: Args): string[] =>
  Object.values(args).flatMap(({ labels }) => doubtsWorseThan("constrained", labels));

/** The sources that a call's findings are due to. */
export function sourcesAtFault(call: Judged, findings: readonly Finding[]): string[] {
  const { input } = call.tool;
  return findings.flatMap(({ rule, argument }) => {
    const control = controlOf(call, argument);
    if (rule === "PRIVATE_DISCLOSURE") return isUntrusted(call.context) ? (call.context.doubts ?? []) : [];
    const stated = argument === undefined ? input.integrity : (own(input.args, argument) ?? input.integrity);
    const isAboutPicks = stated === "trusted" && (rule === "UNTRUSTED_CONTROL" || rule === "UNTRUSTED_ARGUMENT");
    const arg = argument === undefined ? undefined : own(call.args, argument);
    return [...(arg ? [arg.labels] : []), { label: control }].flatMap((tree) =>
      doubtsWorseThan(isAboutPicks ? "trusted" : "constrained", tree),
    );
  });
}
