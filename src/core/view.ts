import { figuresIn, type Figures } from "./figures.ts";
import { handleFor, writeStep, type Step } from "./handles.ts";
import { isList, isObject, own, type Json, type JsonObject } from "./json/json.ts";
import { isPrivate, isUntrusted, join, TRUSTED, type Label } from "./label.ts";
import type { Labelled, LabelTree } from "./value.ts";

export interface ViewOptions {
  /** How many items of one list to show. */
  readonly items: number;
  readonly hidePrivate: boolean;
  /** Where the value stands in what is stored under the id. */
  readonly at?: readonly Step[];
  readonly notesFigures?: boolean;
}

/** A part that a view gives as a handle. */
export interface Hidden {
  readonly handle: string;
  readonly value: Json;
  readonly label: Label;
}

export interface View {
  readonly handle: string;
  readonly value: Json;
  /** The lists that were cut, each with a handle to the rest. */
  readonly more: readonly JsonObject[];
  /** The join of all that `value` holds in clear. */
  readonly shown: Label;
  /** The private numbers and moments among that, which an outsider may have picked. */
  readonly figures: readonly Figures[];
  /** Not for the planner. It is not enumerable, so neither a copy of a view nor its JSON holds it. */
  readonly unsafeHidden: readonly Hidden[];
}

/** Lists within lists share one allowance: this many parts for each item that a single list may show. */
const PARTS_PER_ITEM = 40;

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

/** What the planner may see of a stored value. INVARIANT: nothing that is untrusted, keys included. */
export function view(id: string, item: Labelled, options: ViewOptions): View {
  const more: JsonObject[] = [];
  const unsafeHidden: Hidden[] = [];
  let shown = TRUSTED;
  let room = options.items * PARTS_PER_ITEM;
  const figures = new Set<string>();
  let ofFigures = TRUSTED;

  function note(value: Json, label: Label): void {
    shown = join(shown, label);
    if (!options.notesFigures || label.integrity === "trusted" || !isPrivate(label)) return;
    for (const figure of figuresIn(value)) {
      figures.add(figure);
      ofFigures = join(ofFigures, { integrity: "constrained", readers: label.readers, sources: label.sources });
    }
  }

  function showList(list: readonly Json[], labels: LabelTree, path: string, first: number): Json {
    const inherited = { label: labels.label };
    // A list that no label describes shows its length and no more: an outsider could draw with nested lists.
    const isOpaque = !labels.items && !mayShow(labels.label, options.hidePrivate);
    const parts: Json[] = [];
    for (const [index, part] of list.entries()) {
      if (index >= options.items || (room <= 0 && index > 0)) break;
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
    unsafeHidden.push({ handle, value, label });
    return handle;
  }

  function show(value: Json, labels: LabelTree, path: string, first = 0): Json {
    if (isList(value)) return showList(value, labels, path, first);
    if (isObject(value) && labels.keys) {
      const showsAll = mayShow(labels.label, options.hidePrivate);
      const keys = [...labels.keys].filter(([, part]) => showsAll || !part.hiddenKey);
      for (const [key, part] of keys) if (part.hiddenKey) note(key, labels.label);
      if (keys.length === 0 && Object.keys(value).length > 0) return hide(value, labels, path);
      return Object.fromEntries(
        keys.map(([key, part]) => [key, show(own(value, key) ?? null, part, path + writeStep(key))]),
      );
    }
    if (!mayShow(labels.label, options.hidePrivate)) return hide(value, labels, path);
    room--;
    note(value, labels.label);
    if (!isObject(value)) return value;
    const inherited = { label: labels.label };
    return Object.fromEntries(
      Object.entries(value).map(([key, part]) => [key, show(part, inherited, path + writeStep(key))]),
    );
  }

  const { path, first, handlePath } = locate(options.at ?? []);
  const value = show(item.value, item.labels, path, first);
  const noted = figures.size > 0 ? [{ label: ofFigures, shown: [...figures] }] : [];
  const made = { handle: handleFor(id, handlePath), value, more, shown, figures: noted, unsafeHidden };
  return Object.defineProperty(made, "unsafeHidden", { enumerable: false });
}
