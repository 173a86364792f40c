import { isBounded } from "./bounded.ts";
import { figuresIn } from "./figures.ts";
import { handleFor, writeStep, type Step } from "./handles.ts";
import { isList, isObject, own, type Json, type JsonObject } from "./json/json.ts";
import { isMoment, MOMENTS } from "./json/moments.ts";
import { isPrivate, isUntrusted, join, pickedBy, TRUSTED, type Label } from "./label.ts";
import { privacyOf, type Learned } from "./learned.ts";
import { knownKeys, MAX_PICKS, outlineOf, type PinnedNames } from "./outline.ts";
import { noteOn, type Hidden, type Note } from "./sizes.ts";
import { labelOf, type Labelled, type LabelTree } from "./value.ts";

export interface ViewSnapshot {
  /** How many items of one list to show. */
  readonly items: number;
  readonly hidePrivate: boolean;
}

/** A stored value, or a part of one, that the planner is to be told about. */
export interface Viewed {
  readonly id: string;
  readonly item: Labelled;
  /** Where it stands in what is stored under the id, if the planner has asked for it by a handle. */
  readonly at?: readonly Step[] | undefined;
  /** It is a server's data, and no sub-agent or plan has chosen what is in it. */
  readonly isFromServer?: boolean | undefined;
  /** Codes and numbers that go with it, such as a status or the tools that a sub-agent used. */
  readonly facts?: Labelled<JsonObject> | undefined;
  /** Present if it is the result of a tool whose label does not describe it. */
  readonly pinnedNames?: PinnedNames | undefined;
}

export interface Shown {
  readonly handle: string;
  readonly value: Json;
  /** The lists that were cut, each with a handle to the rest. */
  readonly more: readonly JsonObject[];
  readonly notes: readonly Note[];
  readonly facts: JsonObject;
  readonly hidesAny: boolean;
  /** Of an unlabelled list or object. */
  readonly shape?: Json | undefined;
}

/** Lists within lists share one allowance: this many parts for each item that a single list may show. */
const PARTS_PER_ITEM = 40;
/** A length of three digits counts as a figure. */
const TELLING_LENGTH = 100;

const MOMENT_SCHEMAS = Object.keys(MOMENTS).map((format) => ({ format }));

export const mayShow = (label: Label, hidePrivate: boolean): boolean =>
  !isUntrusted(label) && !(hidePrivate && isPrivate(label));

/** The path of a value, and for a slice the index of its first item, so that items keep their positions. */
function locate(steps: readonly Step[]): { path: string; first: number; handlePath: string } {
  let [path, first, range] = ["", 0, ""];
  let end = Infinity;
  for (const step of steps) {
    if (typeof step === "object") {
      end = Math.min(end, first + (step.to ?? Infinity));
      first += step.from;
      range = `[${first}:${end === Infinity ? "" : end}]`;
    } else {
      path += writeStep(typeof step === "number" ? first + step : step);
      [first, end, range] = [0, Infinity, ""];
    }
  }
  return { path, first, handlePath: path + range };
}

/** Gathers what the planner learns from the parts of one view. */
function makeTally(whole: Labelled, isFromServer: boolean) {
  // INVARIANT: lengths, keys and notes, and that there are none, tell of all of the value, however little is shown.
  let label = privacyOf(labelOf(whole.labels));
  let text = TRUSTED;
  let ofFigures = TRUSTED;
  const figures = new Set<string>();

  /** Says whether an outsider may have picked this private value through a sub-agent or a plan. */
  function count(value: Json, of: Label): boolean {
    if (isFromServer || of.integrity === "trusted" || !isPrivate(of)) return false;
    for (const figure of figuresIn(value)) {
      figures.add(figure);
      ofFigures = join(ofFigures, { integrity: "constrained", readers: of.readers, sources: of.sources });
    }
    return true;
  }

  return {
    count,
    pick: (of: Label) => void (label = join(label, pickedBy(of))),
    read(value: Json, labels: LabelTree): void {
      label = join(label, labels.label);
      if (!isPrivate(labels.label)) return;
      const isServersId = labels.notText && labels.origin && typeof value === "string" && !isMoment(value);
      const isFigure = !isServersId && count(value, labels.label);
      const isText = typeof value === "string" ? !isMoment(value) : typeof value === "number" && !isFigure;
      if (isText && !labels.notText) text = join(text, labels.label);
    },
    learned: (): Learned => ({
      label,
      text: privacyOf(text),
      figures: figures.size > 0 ? [{ label: ofFigures, shown: [...figures] }] : [],
    }),
  };
}

/** What the planner may see of a stored value, and all that it can tell from that. INVARIANT: it sees nothing untrusted, keys included. */
export function view(snapshot: ViewSnapshot, viewed: Viewed): { shown: Shown; learned: Learned } {
  const { items, hidePrivate } = snapshot;
  const { id, item, at, facts, isFromServer = false } = viewed;
  const tally = makeTally(item, isFromServer);
  const more: JsonObject[] = [];
  const hidden: Hidden[] = [];
  let room = items * PARTS_PER_ITEM;

  const ofWhole = viewed.pinnedNames && labelOf(item.labels);
  const pinnedNames = ofWhole && mayShow(pickedBy(ofWhole), hidePrivate) ? viewed.pinnedNames : undefined;
  const isAskedFor = at !== undefined;
  /** What is left for the keys and values of an unlabelled part that was asked for. Its shape has the other half. */
  let picks = pinnedNames && isAskedFor ? MAX_PICKS / 2 : 0;

  /** Labels for an unlabelled part under which its known keys show, or it does if it is a boolean, a short number or a date. */
  function opened(value: Json, labels: LabelTree, known: PinnedNames): LabelTree {
    const { label } = labels;
    if (labels.keys ?? labels.items ?? !isUntrusted(label)) return labels;
    const keys = isObject(value) ? knownKeys([value], known).slice(0, Math.floor(picks / 2)) : [];
    if (keys.length === 0 && !isList(value) && !isBounded(value, MOMENT_SCHEMAS)) return labels;
    picks -= keys.length || 1;
    tally.pick(label);
    if (isList(value)) return { ...labels, items: value.slice(0, items).map(() => ({ label })) };
    if (isObject(value)) return { ...labels, keys: new Map(keys.map((key) => [key, { label }])) };
    return { ...labels, label: pickedBy(label) };
  }

  /** Whether a sub-agent or a plan, and no server, decided this container's length or keys. */
  const isMade = (labels: LabelTree): boolean => !isFromServer && !labels.origin?.isPlain;

  function showList(list: readonly Json[], labels: LabelTree, path: string, first: number): Json {
    const inherited = { label: labels.label };
    // A list that no label describes shows its length and no more: an outsider could draw with nested lists.
    const isOpaque = !labels.items && !mayShow(labels.label, hidePrivate);
    if (isMade(labels) && first + list.length >= TELLING_LENGTH)
      tally.count(first + list.length, pickedBy(labels.label));
    const parts: Json[] = [];
    for (const [index, part] of list.entries()) {
      if (index >= items || (room <= 0 && index > 0)) break;
      const partPath = `${path}[${first + index}]`;
      parts.push(
        isOpaque ? hide(part, inherited, partPath) : show(part, labels.items?.at(index) ?? inherited, partPath),
      );
    }
    if (parts.length < list.length) {
      const next = handleFor(id, `${path}[${first + parts.length}:${first + list.length}]`);
      more.push({ list: handleFor(id, path), length: first + list.length, shown: parts.length, next });
    }
    return parts;
  }

  function hide(value: Json, { label }: LabelTree, path: string): string {
    room--;
    const handle = handleFor(id, path);
    hidden.push({ handle, value, label });
    return handle;
  }

  function show(value: Json, given: LabelTree, path: string, first = 0): Json {
    const labels = pinnedNames && picks > 0 ? opened(value, given, pinnedNames) : given;
    if (hidePrivate && isPrivate(labels.label) && isMade(labels)) return hide(value, labels, path);
    if (isList(value)) return showList(value, labels, path, first);
    if (isObject(value) && labels.keys) {
      const showsAll = mayShow(labels.label, hidePrivate);
      const keys = [...labels.keys].filter(([, part]) => showsAll || !part.hiddenKey);
      for (const [key, part] of keys) {
        if (part.hiddenKey) tally.read(key, labels);
        else if (isMade(labels)) tally.count(key, labels.label);
      }
      if (keys.length === 0 && Object.keys(value).length > 0) return hide(value, labels, path);
      return Object.fromEntries(
        keys.map(([key, part]) => [key, show(own(value, key) ?? null, part, path + writeStep(key))]),
      );
    }
    if (!mayShow(labels.label, hidePrivate)) return hide(value, labels, path);
    room--;
    tally.read(value, labels);
    if (!isObject(value)) return value;
    const inherited = { label: labels.label };
    for (const key of Object.keys(value)) tally.read(key, inherited);
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [key, show(part, inherited, path + writeStep(key))]),
    );
  }

  /** A note or a fact counts as a bounded answer about its data, and is left out where one would be hidden. */
  function mayTell(about: Label): boolean {
    const isShown = mayShow(pickedBy(about), hidePrivate);
    tally.pick(isShown ? about : privacyOf(about));
    return isShown;
  }

  const { path, first, handlePath } = locate(at ?? []);
  const value = show(item.value, item.labels, path, first);
  const occasion = { isFromServer, isAskedFor, isAlone: hidden.length === 1 };
  const notes = hidden.slice(0, items).flatMap((part) => {
    const note = noteOn(part, occasion);
    return note && mayTell(part.label) ? [note] : [];
  });
  const told = facts && mayTell(labelOf(facts.labels)) ? facts.value : {};
  const isContainer = (it: Json) => isList(it) || isObject(it);
  const hasShape = pinnedNames && hidden.some((it) => isList(item.value) || isContainer(it.value));
  const shape =
    hasShape && ofWhole && mayTell(ofWhole)
      ? outlineOf(item.value, pinnedNames, MAX_PICKS / (isAskedFor ? 2 : 1))
      : undefined;
  const handle = handleFor(id, handlePath);
  const shown = { handle, value, more, notes, facts: told, hidesAny: hidden.length > 0, shape };
  return { shown, learned: tally.learned() };
}
