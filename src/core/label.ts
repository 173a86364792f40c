/** Best first. An outsider may have picked a constrained value, but could not write in it. */
export const INTEGRITIES = ["trusted", "constrained", "untrusted"] as const;
export type Integrity = (typeof INTEGRITIES)[number];
export type Confidentiality = "public" | "private";

export interface Label {
  readonly integrity: Integrity;
  /** Null for a public value. For a private one, the parties who already know it. */
  readonly readers: readonly string[] | null;
  /**
   * Up to 16 of the calls that it came from, each as `tool#call`. They explain a decision. Whether there are any also
   * affects one: only a value with none counts as the planner's own words.
   */
  readonly sources: readonly string[];
  /** A sub-agent wrote some of it, so a URL in it may carry whatever that sub-agent read. */
  readonly byAgent?: true;
  /** It is constrained, and hidden text picked it. Enough such picks spell that text, so see `built`. */
  readonly steered?: true;
  /**
   * For a label that is not trusted: every stored result (`id`) or item of one (`id#n`) that made it so. INVARIANT: the
   * list is complete or absent. Without it, no vouch for a source applies.
   */
  readonly doubts?: readonly string[] | undefined;
}

/** What the person and an untainted planner write. Joining it changes nothing. */
export const TRUSTED: Label = { integrity: "trusted", readers: null, sources: [] };
/** What nothing is known about. */
export const UNKNOWN: Label = { integrity: "untrusted", readers: [], sources: [] };

const MAX_SOURCES = 16;
const MAX_DOUBTS = 16;
const RANK = { trusted: 0, constrained: 1, untrusted: 2 } as const;

export const isWorse = (a: Integrity, b: Integrity): boolean => RANK[a] > RANK[b];
export const worse = (a: Integrity, b: Integrity): Integrity => (isWorse(a, b) ? a : b);
export const isPrivate = (label: Label): boolean => label.readers !== null;
export const isUntrusted = (label: Label): boolean => label.integrity === "untrusted";
export const confidentialityOf = (label: Label): Confidentiality => (isPrivate(label) ? "private" : "public");

/** Whether hidden text wrote or picked it. */
export const isSteered = (label: Label): boolean => label.steered === true || isUntrusted(label);

export function withIntegrity(label: Label, integrity: Integrity): Label {
  if (label.integrity === integrity) return label;
  const { steered: _onlyIfConstrained, ...rest } = integrity === "trusted" ? withoutDoubts(label) : label;
  return { ...rest, integrity };
}

export function withoutDoubts(label: Label): Label {
  const { doubts, ...rest } = label;
  return doubts ? rest : label;
}

const wholeOf = (doubt: string): string => doubt.split("#", 1)[0] as string;

/** A whole result stands for each of its items. */
export const isAmong = (doubt: string, all: readonly string[]): boolean =>
  all.includes(doubt) || all.includes(wholeOf(doubt));

function doubtsOfBoth(a: Label, b: Label): readonly string[] | undefined {
  if (a.integrity === "trusted") return b.integrity === "trusted" ? undefined : b.doubts;
  if (b.integrity === "trusted") return a.doubts;
  if (!a.doubts || !b.doubts) return undefined;
  const both = [...new Set([...a.doubts, ...b.doubts])];
  const needed = both.filter((it) => it === wholeOf(it) || !both.includes(wholeOf(it)));
  const kept = needed.length > MAX_DOUBTS ? [...new Set(needed.map(wholeOf))] : needed;
  return kept.length > MAX_DOUBTS ? undefined : kept;
}

/** The label of something that was picked by, but not copied from, a value with this label. */
export function pickedBy(label: Label): Label {
  const { readers, sources, doubts } = label;
  return isUntrusted(label) ? { integrity: "constrained", readers, sources, ...(doubts && { doubts }) } : label;
}

/** The same, for a pick that could stand for a piece of the text. */
export const steeredBy = (label: Label): Label => (isUntrusted(label) ? { ...pickedBy(label), steered: true } : label);

/** Whether `from` restricts nothing that `to` does not already restrict. */
export function flowsTo(from: Label, to: Label): boolean {
  if (isWorse(from.integrity, to.integrity) || (from.byAgent && !to.byAgent)) return false;
  if (from.steered && !isSteered(to)) return false;
  const { doubts } = to;
  if (doubts && from.integrity !== "trusted" && from.doubts !== doubts) {
    if (!from.doubts?.every((it) => isAmong(it, doubts))) return false;
  }
  const known = from.readers;
  return known === null || (to.readers !== null && to.readers.every((reader) => known.includes(reader)));
}

const covers = (a: Label, b: Label): boolean =>
  flowsTo(b, a) && (a.sources.length >= MAX_SOURCES || b.sources.every((source) => a.sources.includes(source)));

/** The worse of each part. Returns an operand where it can, so that long lists share their labels. */
export function join(a: Label, b: Label): Label {
  if (a === b || b === TRUSTED || covers(a, b)) return a;
  if (covers(b, a)) return b;
  const others = b.readers;
  const integrity = worse(a.integrity, b.integrity);
  const doubts = doubtsOfBoth(a, b);
  return {
    integrity,
    readers: a.readers && others ? a.readers.filter((reader) => others.includes(reader)) : (a.readers ?? others),
    sources: [...new Set([...a.sources, ...b.sources])].slice(0, MAX_SOURCES),
    ...((a.byAgent ?? b.byAgent) && { byAgent: true }),
    ...(integrity === "constrained" && (a.steered ?? b.steered) && { steered: true }),
    ...(doubts && { doubts }),
  };
}

export const joinAll = (labels: readonly Label[]): Label => labels.reduce(join, TRUSTED);

/**
 * The label of a string that is built from parts, by a plan or around handles. INVARIANT: an outsider who steers the
 * building, or picks more than one of the parts, can write in it.
 */
export function built(conditions: Label, parts: readonly Label[], both = join): Label {
  let all = TRUSTED;
  let picks = 0;
  for (const part of parts) {
    all = both(all, part);
    if (part.steered) picks++;
  }
  return picks > 1 || isSteered(conditions) ? withIntegrity(both(all, conditions), "untrusted") : all;
}
