// Shows each value of a call in the place where it stood. A quote is evidence for the person, and changes no label.
import type { Judged } from "../core/decision.ts";
import { asText, own } from "../core/json/json.ts";
import { isUntrusted, TRUSTED, type Label } from "../core/label.ts";
import { isInsider } from "../core/text/party.ts";
import { labelOf, partOf, type Labelled } from "../core/value.ts";
import type { Read } from "../store/recent-reads.ts";
import type { Person } from "../store/types.ts";
import { allOfKind, excerpt, folded, kindOf, searchFor, type Kind, type Stretch } from "./places.ts";
import { fieldsOf, leavesOf, type Leaf } from "./records.ts";
import { distinct, listed, quoteAddress, type Sentence } from "./sentence.ts";
import { namesOfAll, sourceOfRead, sourcesAt, sourcesOfRead, type Source } from "./sources.ts";

const MAX_VALUES = 12;
const MAX_LENGTH = 200;
/** How many other values of its kind are quoted for one value. The rest are counted. */
const MAX_OTHERS = 2;

/** A short value in a call or in an answer. `key` is its own key, which at the top is the argument. */
export interface Value {
  readonly argument: string;
  readonly key: string;
  readonly value: string | number;
  readonly label: Label;
}

export interface Case {
  readonly person: Person;
  readonly call: Judged;
  readonly reads: readonly Read[];
  readonly values: readonly Value[];
  /** The arguments that the person must check: those at fault, the recipients and an amount. */
  readonly decisive: ReadonlySet<string>;
}

export interface Evidence {
  readonly notes: readonly Sentence[];
  /** By argument, for those whose values the notes have traced. */
  readonly origins: ReadonlyMap<string, Sentence>;
}

interface Place extends Stretch {
  readonly source: Source;
  readonly leaf: Leaf;
}

export function valuesOf(argument: string, whole: Labelled): Value[] {
  const found: Value[] = [];
  function walk(item: Labelled, key: string): void {
    const { value } = item;
    if (typeof value === "object" && value !== null) {
      for (const step of (Array.isArray(value) ? [...value.keys()] : Object.keys(value)).slice(0, 4 * MAX_VALUES)) {
        const part = found.length < 4 * MAX_VALUES ? partOf(item, step) : undefined;
        if (part) walk(part, typeof step === "string" ? step : key);
      }
    } else if (
      typeof value === "number" ||
      (typeof value === "string" && value.length <= MAX_LENGTH && /^.*\S.*$/.test(value))
    ) {
      found.push({
        argument,
        key,
        value: typeof value === "string" ? asText(value) : value,
        label: labelOf(item.labels),
      });
    }
  }
  walk(whole, argument);
  return found;
}

const named = (value: string | number): Sentence => [typeof value === "number" ? String(value) : quoteAddress(value)];
const isWholeLeaf = ({ leaf, from, to }: Place): boolean => to - from === String(leaf.value).length;

/** A small number stands in most texts by chance, so one that the planner wrote counts only under its own key. */
function placeOf({ value, key, label }: Value, sources: readonly Source[]): Place | undefined {
  const search = searchFor(value);
  const isChance = label === TRUSTED && String(value).length < 3;
  for (const source of sources) {
    for (const leaf of leavesOf(source.value)) {
      const stretch = isChance && leaf.key !== key ? undefined : search(String(leaf.value));
      if (stretch) return { source, leaf, ...stretch };
    }
  }
  return undefined;
}

/** What a label is due to: the stored sources that it lists, or else the calls that it names. */
async function sourcesOf({ person, reads }: Case, label: Label): Promise<Source[]> {
  const stored = await sourcesAt(person, label.doubts ?? []);
  return stored.length > 0
    ? stored
    : reads.filter(({ call }) => call && label.sources.includes(call.source)).map(sourceOfRead);
}

/** The values that sub-agents and plans have given the planner in clear, newest first. */
const toldIn = ({ reads, call }: Case): Value[] =>
  reads
    .filter((it) => !it.call && it.asked === undefined)
    .flatMap(({ data }) => valuesOf("", data))
    .filter(({ label }) => label.integrity !== "trusted" && (!isUntrusted(label) || isUntrusted(call.context)));

export async function evidenceFor(facts: Case): Promise<Evidence> {
  const { call, reads, values, decisive } = facts;
  const notes: Sentence[] = [];
  const origins = new Map<string, Sentence[]>();
  const quoted: Place[] = [];
  const inCall = new Set(values.map(({ value }) => folded(String(value))));
  const told = toldIn(facts);

  /** Nothing for a place that an earlier note has shown. */
  function show(place: Place): Sentence | undefined {
    const { leaf, from, to } = place;
    const isSame = (it: Place) => it.leaf.value === leaf.value && it.from <= from && to <= it.to;
    if (quoted.some(isSame)) return undefined;
    const { quoted: text, shown } = excerpt(String(leaf.value), place);
    quoted.push({ ...place, ...shown });
    return isWholeLeaf(place) && leaf.record ? fieldsOf(leaf.record, leaf.key) : [text];
  }

  /** A forged bill often holds the real account too. A field of a record, such as a mail's sender, is no such rival. */
  function showOthers(kind: Kind, sources: readonly Source[]): void {
    const others = new Map<string, Place>();
    for (const source of sources) {
      for (const leaf of leavesOf(source.value)) {
        if (typeof leaf.value !== "string") continue;
        for (const stretch of allOfKind(kind, leaf.value)) {
          const [place, key] = [{ source, leaf, ...stretch }, folded(leaf.value.slice(stretch.from, stretch.to))];
          const isExpected = inCall.has(key) || (kind === "address" && isInsider(key, call.insiders));
          const isField = isWholeLeaf(place) && leaf.record !== undefined && kind !== "account";
          if (!isExpected && !isField && !others.has(key)) others.set(key, place);
        }
      }
    }
    const textOf = ({ leaf, from, to }: Place) => named(String(leaf.value).slice(from, to));
    const all = [...others.values()];
    for (const key of others.keys()) inCall.add(key);
    for (const place of all.slice(0, MAX_OTHERS)) {
      const text = show(place);
      notes.push([
        `Another ${kind}, `,
        ...textOf(place),
        ", stands in ",
        ...place.source.name,
        ...(text ? [": ", ...text] : ["."]),
      ]);
    }
    if (all.length > MAX_OTHERS) notes.push(["So do ", ...listed(all.slice(MAX_OTHERS).map(textOf)), "."]);
  }

  /** False if the planner wrote the value, and it stands nowhere. */
  async function trace(given: Value, lead: Sentence = []): Promise<boolean> {
    const isOwn = given.label.integrity === "trusted";
    const copied = told.find(({ value }) => String(value) === String(given.value));
    const label = (isOwn || !given.label.doubts ? copied?.label : undefined) ?? (isOwn ? TRUSTED : given.label);
    const isDecisive = decisive.has(given.argument) || lead.length > 0;
    if (label === TRUSTED && !isDecisive) return false;
    const wholes = label === TRUSTED ? [] : await sourcesOf(facts, label);
    const sources = label === TRUSTED ? reads.flatMap(sourcesOfRead) : wholes.flatMap((it) => [...it.items(), it]);
    if (sources.length === 0) return label !== TRUSTED;

    const place = placeOf({ ...given, label }, sources);
    const origin = place?.source.name ?? namesOfAll(wholes);
    const isTraced = label !== TRUSTED || (place && isUntrusted(call.context));
    if (isTraced) origins.set(given.argument, distinct([...(origins.get(given.argument) ?? []), origin]));
    const text = place && show(place);
    if (text) notes.push([...lead, "From ", ...origin, ": ", ...text]);
    else if (!place && isDecisive && label !== TRUSTED) {
      notes.push([...lead, ...named(given.value), " does not stand in ", ...origin, ", though it is based on that."]);
    } else if (!place && isDecisive && call.context.integrity !== "trusted") {
      notes.push([...named(given.value), " stands in nothing that was read lately."]);
    }
    const isAmount = given.argument === call.tool.input.payment?.amount || /amount|price|total/i.test(given.key);
    const isAccount = given.argument === call.tool.input.payment?.payee;
    const kind = isAmount ? "amount" : (kindOf(String(given.value)) ?? (isAccount ? "account" : undefined));
    if (kind && isDecisive && isTraced) showOthers(kind, label === TRUSTED && place ? [place.source] : sources);
    return label !== TRUSTED || place !== undefined;
  }

  let isComputed = false;
  const ordered = values.toSorted((a, b) => Number(decisive.has(b.argument)) - Number(decisive.has(a.argument)));
  for (const value of ordered.slice(0, MAX_VALUES))
    if (!(await trace(value))) isComputed ||= typeof value.value === "number";

  // A number that the planner worked out rests on those that it was told.
  const figures = told.filter(({ value }) => typeof value === "number" && !inCall.has(folded(String(value))));
  for (const figure of isComputed ? figures.slice(0, MAX_OTHERS) : []) {
    await trace({ ...figure, argument: "" }, ["The assistant was told ", ...named(figure.value), ". "]);
  }
  // A long text may have more sources than the one in which a link of it was found.
  const isAllShort = (name: string) => {
    const arg = own(call.args, name);
    return arg !== undefined && valuesOf(name, arg).length === leavesOf(arg.value, false).length;
  };
  const traced = [...origins].filter(([name]) => isAllShort(name));
  return { notes, origins: new Map(traced.map(([name, all]) => [name, listed(all, 2)])) };
}
