// An allowed disclosure makes a reader: for that chat, the party knows those exact values, and its own reply to them.
import type { Call, Judged, Snapshot } from "../decision.ts";
import { isList, mapValues } from "../json/json.ts";
import { argumentOf } from "../json/template.ts";
import { isPrivate, type Label } from "../label.ts";
import { audienceOf } from "../rules/audience.ts";
import { parseParties } from "../text/party.ts";
import { labelOf, mapLabels, partsOf, type Args, type Labelled } from "../value.ts";
import type { Allowance } from "./allowance.ts";

/** A longer list is known only as a whole. */
const MAX_ITEMS = 100;

/**
 * Stands among a label's readers for the parties of one allowance. It has a blank, so no party is spelled like it.
 * INVARIANT: it means nothing in another chat or once the allowance has ended, and a join with other private data drops it.
 */
export const readerFor = ({ id }: Pick<Allowance, "id">): string => `allowed ${id}`;

export const withReaders = (label: Label, more: readonly string[]): Label =>
  label.readers && more.length > 0 ? { ...label, readers: [...new Set([...label.readers, ...more])] } : label;

export const relabelled = (item: Labelled, change: (label: Label) => Label): Labelled => ({
  ...item,
  labels: mapLabels(item.labels, change),
});

const itemsOf = (arg: Labelled): Labelled[] => (isList(arg.value) && arg.value.length <= MAX_ITEMS ? partsOf(arg) : []);

/** Changes the items of a list, and then the whole. The list's own label still covers their number and order. */
function eachPart(arg: Labelled, change: (part: Labelled) => Labelled): Labelled {
  const items = itemsOf(arg).map((it) => change(it).labels);
  return change(items.length > 0 ? { ...arg, labels: { ...arg.labels, items } } : arg);
}

/** The digests of the private values that a call sends. A path is not the file that it names, which may change. */
export function valuesTold({ args, tool }: Call, digest: Snapshot["digest"]): string[] {
  const referring = tool.input.refers.map(argumentOf);
  const sent = Object.entries(args).flatMap(([name, arg]) => (referring.includes(name) ? [] : [arg, ...itemsOf(arg)]));
  return [...new Set(sent.filter(({ labels }) => isPrivate(labelOf(labels))).map(({ value }) => digest(value)))];
}

const partiesOf = (call: Judged): string[] => audienceOf(call).flatMap(({ parties = [] }) => parties);

/** What the recipients know once the person has allowed this call. Undefined if they cannot be named, or learn no value. */
export function readerMadeBy(call: Judged, id: string, digest: Snapshot["digest"]): Allowance | undefined {
  const [parties, values] = [partiesOf(call).map(digest), valuesTold(call, digest)];
  if (parties.length === 0 || values.length === 0) return undefined;
  return { id, kind: "reader", args: {}, passes: [], knows: { parties, values } };
}

/** The arguments, where each value that one of these allowances knows has it as a reader. */
export function withKnownValues(args: Args, allowances: readonly Allowance[], digest: Snapshot["digest"]): Args {
  if (allowances.length === 0) return args;
  function known(part: Labelled): Labelled {
    if (!isPrivate(labelOf(part.labels))) return part;
    const id = digest(part.value);
    const readers = allowances.filter(({ knows }) => knows?.values.includes(id)).map(readerFor);
    return readers.length > 0 ? relabelled(part, (label) => withReaders(label, readers)) : part;
  }
  return mapValues(args, (arg) => eachPart(arg, known));
}

/** The readers among a call's recipients, each with the parties that it stands for here. */
export function readersAmong(call: Judged, stored: readonly Allowance[], digest: Snapshot["digest"]) {
  const readers = stored.filter(({ kind }) => kind === "reader");
  const parties = readers.length > 0 ? partiesOf(call).map((party) => ({ party, id: digest(party) })) : [];
  return readers.flatMap((allowance) => {
    const own = parties.filter(({ id }) => allowance.knows?.parties.includes(id)).map(({ party }) => party);
    return own.length > 0 ? [{ allowance, parties: own }] : [];
  });
}

/** The call as the rule on disclosure sees it. `sites` are the allowances for the one site that it goes to. */
export function asKnown(
  call: Judged,
  readers: ReturnType<typeof readersAmong>,
  sites: readonly Allowance[],
): NonNullable<Judged["asKnown"]> {
  function known(label: Label): Label {
    const has = (it: Allowance) => label.readers?.includes(readerFor(it)) === true;
    if (sites.some(has)) return { ...label, readers: null };
    return withReaders(
      label,
      readers.flatMap(({ allowance, parties }) => (has(allowance) ? parties : [])),
    );
  }
  const audience = call.tool.input.audience.map(argumentOf);
  // A confirmed address tells its own holder nothing.
  const ownAddress = (name: string) => (part: Labelled) =>
    typeof part.value === "string" && audience.includes(name) && call.isConfirmed(name, part.value)
      ? relabelled(part, (label) => withReaders(label, parseParties(part.value as string) ?? []))
      : part;
  return {
    context: known(call.context),
    conditions: call.conditions && known(call.conditions),
    args: mapValues(call.args, (arg, name) => eachPart(relabelled(arg, known), ownAddress(name))),
  };
}
