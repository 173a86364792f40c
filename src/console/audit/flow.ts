import type { RuleCode } from "../../core/decision.ts";
import type { LoggedLabel } from "../../monitor/types.ts";
import { findingsOf } from "./explain.ts";
import type { Logged } from "./read.ts";
import { callsIn, inputsOf, type Trace } from "./trace.ts";

export interface FlowNode {
  readonly id: string;
  readonly kind: "call" | "agent" | "handle" | "gate";
  /** A tool, or a handle's id. */
  readonly name: string;
  /** `held`: the gate has not let this call through. */
  readonly status: Logged["outcome"] | "held";
  /** How a gate was passed, or why a call failed. */
  readonly note?: string | undefined;
  readonly rules?: readonly RuleCode[];
  readonly label?: LoggedLabel | undefined;
  /** The audit id behind it. */
  readonly call: string;
  /** Like calls are drawn once. */
  readonly count: number;
  /** The nodes that feed it. One that also feeds it through another is left out. */
  readonly after: readonly string[];
}

export const MAX_NODES = 60;

/** Entries that are one call: a question and the attempt that follows it, or a query and its model requests. */
function groupCalls(entries: readonly Logged[]): Map<string, Logged[]> {
  const approvals = new Set(
    entries.flatMap(({ outcome, permit }) => (outcome === "pending" && permit ? [permit] : [])),
  );
  const firstOf = new Map<string, string>();
  const groups = new Map<string, Logged[]>();
  for (const entry of entries) {
    const names = [entry.id, ...(entry.permit && approvals.has(entry.permit) ? [entry.permit] : [])];
    const first = names.map((name) => firstOf.get(name)).find(Boolean) ?? entry.id;
    for (const name of names) firstOf.set(name, first);
    const group = groups.get(first) ?? [];
    groups.set(first, group);
    group.push(entry);
  }
  return groups;
}

function gateOf(group: readonly Logged[], last: Logged): Pick<FlowNode, "status" | "note"> {
  const answer = group.findLast(({ event }) => event === "person");
  const asked = group.some(({ outcome }) => outcome === "pending");
  if (last.outcome === "done" || last.outcome === "failed") {
    return { status: "done", note: asked ? "You allowed it" : "Covered by a grant" };
  }
  if (!answer)
    return last.outcome === "pending"
      ? { status: "pending", note: "Asks you" }
      : { status: "refused", note: "Stopped" };
  return answer.code === "deny"
    ? { status: "refused", note: "You denied it" }
    : { status: "done", note: "You allowed it" };
}

/** The gate, the call and the handle of one group, each fed by the one before. */
function chainOf(id: string, group: readonly Logged[], inputs: readonly string[]): FlowNode[] {
  const acts = group.filter(({ event }) => event !== "person" && event !== "flag");
  const last = acts.findLast(({ event }) => event !== "value") ?? acts[0];
  if (!last) return [];
  const rules = [...new Set(group.flatMap(findingsOf).map(({ rule }) => rule))];
  const stored = group.findLast(({ event, handle }) => handle && event !== "answer");
  const isHeld = rules.length > 0 && (last.outcome === "pending" || last.outcome === "refused");
  const nodes: FlowNode[] = [];
  const add = (node: Omit<FlowNode, "call" | "count" | "after">) =>
    nodes.push({
      ...node,
      call: last.id,
      count: 1,
      after: nodes.length > 0 ? nodes.slice(-1).map((it) => it.id) : inputs,
    });

  if (rules.length > 0) add({ id: `${id} gate`, kind: "gate", name: last.tool, rules, ...gateOf(group, last) });
  const kind = group.some(({ event }) => event === "model") ? "agent" : "call";
  add({ id, kind, name: last.tool, status: isHeld ? "held" : last.outcome, note: isHeld ? undefined : last.code });
  if (stored?.handle)
    add({ id: `${id} value`, kind: "handle", name: stored.handle, status: "done", label: stored.result });
  return nodes;
}

/**
 * Orders nodes after what feeds them and drops implied edges. Steps of one run are drawn as one where they are alike in
 * what feeds them and in what they feed, so that no call stands in for another as a source.
 */
function tidy(nodes: ReadonlyMap<string, FlowNode>, runOf: (call: string) => string | undefined): FlowNode[] {
  const feeds = new Map<string, Set<string>>();
  for (const { after, name } of nodes.values()) {
    for (const parent of after) feeds.set(parent, (feeds.get(parent) ?? new Set<string>()).add(name));
  }
  const drawn = new Map<string, FlowNode>();
  const ancestors = new Map<string, Set<string>>();
  const drawnAs = new Map<string, string | undefined>();
  const visit = (id: string): string | undefined => {
    const node = nodes.get(id);
    if (!node || drawnAs.has(id)) return drawnAs.get(id);
    drawnAs.set(id, undefined);
    const parents = [...new Set(node.after.flatMap((parent) => visit(parent) ?? []))];
    const implied = new Set(parents.flatMap((parent) => [...(ancestors.get(parent) ?? [])]));
    const after = parents.filter((parent) => !implied.has(parent));
    const { kind, name, status, note, rules, call } = node;
    const likeness = JSON.stringify([runOf(call), kind, name, status, note, rules, after, [...(feeds.get(id) ?? [])]]);
    const twin = drawn.get(likeness);
    drawn.set(likeness, twin ? { ...twin, count: twin.count + 1 } : { ...node, after });
    if (!twin) ancestors.set(id, new Set([...parents, ...implied]));
    drawnAs.set(id, twin?.id ?? id);
    return twin?.id ?? id;
  };
  for (const id of nodes.keys()) visit(id);
  return [...drawn.values()].slice(-MAX_NODES);
}

/** A run as a graph, from its sources down to its calls. Every node comes after those that feed it. */
export function flowOf({ own, earlier }: Trace): FlowNode[] {
  const groups = groupCalls([...earlier, ...own]);
  const nodes = new Map<string, FlowNode>();
  /** For each audit id: its call's node, and its last node, which is what a later run saw of it. */
  const ends = new Map<string, { run: string; call: string; last: string }>();
  for (const [id, group] of groups) {
    const last = chainOf(id, group, []).at(-1)?.id;
    if (last) for (const entry of group) ends.set(entry.id, { run: entry.run, call: id, last });
  }
  for (const [id, group] of groups) {
    const runs = new Set(group.map(({ run }) => run));
    const nodesFor = (calls: readonly string[], inRun: boolean) =>
      calls.flatMap((call) => {
        const end = ends.get(call);
        return end && end.call !== id && runs.has(end.run) === inRun ? [inRun ? end.call : end.last] : [];
      });
    const named = group.flatMap(inputsOf);
    const isHead = group.some((entry) => entry.id === entry.run);
    const inputs = [...nodesFor(named, false), ...(isHead ? [] : nodesFor([...named, ...runs], true))];
    for (const node of chainOf(id, group, inputs)) {
      // What a sub-agent or a plan returns also draws on the calls that it made.
      const made = node.kind === "handle" ? nodesFor(callsIn([node.label]), true) : [];
      nodes.set(node.id, { ...node, after: [...node.after, ...made] });
    }
  }
  return tidy(nodes, (call) => ends.get(call)?.run);
}
