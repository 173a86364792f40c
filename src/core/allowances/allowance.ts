// An allowance: this tool, with arguments that meet these conditions, may pass these rules, so many times.
import type { Call, Finding, Judged, Snapshot } from "../decision.ts";
import { own, type Json } from "../json/json.ts";
import { flowsTo, isUntrusted, TRUSTED, type Label } from "../label.ts";
import { controlOf } from "../rules/control.ts";
import { labelOf, type Labelled } from "../value.ts";
import { readBound } from "./bounds.ts";
import type { Place } from "./draft.ts";

/** How many links untrusted control may follow in one chat, with its sub-agents. A choice of links can spell. */
export const MAX_VISITS = 20;

/** All that it states must hold. With nothing stated, the argument may be anything, or absent. */
export interface Condition {
  /** The value has this digest. */
  readonly digest?: string;
  /** The value is inside a bound, as `commit_plan` takes them. */
  readonly within?: Json;
  /** The tool takes one value there, so no list is inside the bound. */
  readonly isSingle?: true;
  /** The value is one of these. */
  readonly oneOf?: readonly Json[];
  /** The value is a sum of money up to this, and is not an outsider's text. */
  readonly upTo?: number;
  /** The planner wrote the value itself, with no handle. */
  readonly isPlanners?: true;
  /** The value is a link that code found in what the caller has read, or a list of those. */
  readonly isLinkRead?: true;
}

/** What the planner fixed with `commit_plan`, before it read untrusted text. */
export interface CommittedStep {
  /** The control that the planner had then, which the step gets back. */
  readonly context: Label;
  /** Of the fixed arguments as they were written, so that a handle's text cannot take its place and shed its label. */
  readonly digest: string;
  /** It changes nothing, so a later step may be taken without it. */
  readonly onlyReads: boolean;
  /** What `passes` becomes if the person allows the whole job. */
  readonly wouldPass: readonly string[];
}

export interface Allowance {
  readonly id: string;
  /** How it was made: by the person's answer (`grant`, `value`, `reader`, `site`, `draft`), by `commit_plan` (`step`), or by the config. */
  readonly kind:
    "grant" | "value" | "reader" | "site" | "draft" | "step" | "standing_rule" | "named" | "reveal" | "visits";
  /** As the client names it. With none, any tool. */
  readonly tool?: string;
  /** The call must have this `basisOf`, so one that falls under another case of the label still asks. */
  readonly basis?: string | undefined;
  /** The call must be of a client's own tool, and its place must have these parts. */
  readonly place?: Partial<Place>;
  readonly args: Readonly<Record<string, Condition>>;
  /** Without this, an argument that `args` does not name must be absent. */
  readonly othersAreFree?: true;
  /** It does not hold once the caller has read untrusted text. */
  readonly needsOwnControl?: true;
  /** Each is `RULE`, `RULE:argument`, or `RULE:*` for the rule wherever it trips. */
  readonly passes: readonly string[];
  /** A disclosure passes only if no other argument, and nothing that the caller has read, would tell something. */
  readonly discloses?: readonly string[];
  /** For a `reader` or a `site`: the digests of who that is, and of the values that they may get. */
  readonly knows?: {
    readonly parties: readonly string[];
    readonly values: readonly string[];
    /** Stored results (`id`) or items (`id#n`) of which a site may get any part. */
    readonly sources?: readonly string[];
    /** A site may get all that the planner had read when this was allowed. */
    readonly context?: boolean;
  };
  /** How many calls are left. With none, there is no limit. */
  readonly uses?: number;
  readonly step?: CommittedStep;
  /** The vault id of what the person was shown, or would be. */
  readonly detail?: string | undefined;
}

export const findingKey = ({ rule, argument }: Pick<Finding, "rule" | "argument">): string =>
  argument === undefined ? rule : `${rule}:${argument}`;

/** Names the server's tool, and the label that this call has. */
export const basisOf = ({ target, tool }: Call, digest: Snapshot["digest"]): string =>
  digest([target, tool.access, tool.input]);

/**
 * The id of the allowance that confirms a value. Such an allowance passes only what is due to that one value, which may
 * be an item of a list, so the rules look it up for each value.
 */
export const confirmationOf = (call: Call, argument: string, value: Json, digest: Snapshot["digest"]): string =>
  `v_${digest([basisOf(call, digest), argument, value])}`;

/** `id` is a `confirmationOf`. */
export const confirmedValue = (id: string, tool: string): Allowance => ({
  id,
  kind: "value",
  tool,
  args: {},
  passes: [],
});

/** Less than a thousandth of a unit is no money, and could only carry digits. */
export const isMoney = (value: unknown): value is number =>
  typeof value === "number" && value > 0 && Number(value.toFixed(3)) === value;

export function meets(condition: Condition, name: string, arg: Labelled | undefined, snapshot: Snapshot): boolean {
  if (!arg) return Object.keys(condition).length === 0;
  const { digest, within, oneOf, upTo, isPlanners, isLinkRead } = condition;
  const { value, labels } = arg;
  const isInFolder = (path: string, glob: string) => snapshot.isInFolder(name, path, glob);
  if (digest !== undefined && snapshot.digest(value) !== digest) return false;
  if (within !== undefined && !readBound(within)?.holds(value, isInFolder)) return false;
  if (condition.isSingle && Array.isArray(value)) return false;
  if (oneOf && !oneOf.includes(value)) return false;
  if (upTo !== undefined && !(isMoney(value) && value <= upTo && !isUntrusted(labelOf(labels)))) return false;
  if (isPlanners && !(flowsTo(labelOf(labels), TRUSTED) && labelOf(labels).sources.length === 0)) return false;
  return !isLinkRead || [value].flat().every((it) => typeof it === "string" && snapshot.isLinkRead(it));
}

const isAt = (wanted: Partial<Place>, place: Place | undefined): boolean =>
  (["project", "folder", "file"] as const).every(
    (part) => wanted[part] === undefined || wanted[part] === place?.[part],
  );

/** Whether a call is of the allowance's tool, and meets all of its conditions. */
export function applies(allowance: Allowance, call: Judged, snapshot: Snapshot): boolean {
  const { tool = call.name, basis, args, othersAreFree, needsOwnControl, uses = 1 } = allowance;
  if (tool !== call.name || uses < 1) return false;
  if (allowance.place && !isAt(allowance.place, call.place)) return false;
  if (basis !== undefined && basis !== basisOf(call, snapshot.digest)) return false;
  if (needsOwnControl && (isUntrusted(call.context) || isUntrusted(controlOf(call)))) return false;
  if (!othersAreFree && !Object.keys(call.args).every((name) => Object.hasOwn(args, name))) return false;
  return Object.entries(args).every(([name, condition]) => meets(condition, name, own(call.args, name), snapshot));
}

export function passes({ passes: keys, discloses }: Allowance, finding: Finding): boolean {
  if (!keys.includes(findingKey(finding)) && !keys.includes(`${finding.rule}:*`)) return false;
  if (finding.rule !== "PRIVATE_DISCLOSURE" || !discloses) return true;
  return finding.carriers?.every((argument) => discloses.includes(argument)) === true;
}
