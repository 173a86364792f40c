// The labels of a long list. Its items mostly differ only in their readers, and a tree for each would outweigh the data.
import { join, TRUSTED, type Label } from "./label.ts";
import type { LabelTree } from "./value.ts";

type Readers = readonly string[];

export interface Rows {
  /** Trees of the first items that had each form. */
  readonly forms: readonly LabelTree[];
  /** For each item, the position of its form. */
  readonly formAt: readonly number[];
  /** For each item, the JSON of what stands in place of each of `readersIn(form)`. Empty if they are the form's own. */
  readonly readersAt: readonly string[];
  /** The join of every label in the list. */
  readonly all: Label;
}

/** How many of the latest forms an item is compared with. */
const MAX_TRIED = 48;

const known = new WeakMap<readonly LabelTree[], Rows>();
export const rowsOf = (items: readonly LabelTree[] | undefined): Rows | undefined => items && known.get(items);

const partsIn = ({ keys, items }: LabelTree): Iterable<LabelTree> => keys?.values() ?? items ?? [];

/** Each distinct list of readers in a tree, by its JSON, with its position. */
function readersIn(tree: LabelTree, found = new Map<string, number>(), slots = new Map<Label, number>()) {
  const { label } = tree;
  if (label.readers && !slots.has(label)) {
    const text = JSON.stringify(label.readers);
    slots.set(label, found.get(text) ?? found.set(text, found.size).size - 1);
  }
  for (const part of partsIn(tree)) readersIn(part, found, slots);
  return slots;
}

const slotsOfForms = new WeakMap<LabelTree, Map<Label, number>>();
const slotsOf = (form: LabelTree) =>
  slotsOfForms.get(form) ?? (slotsOfForms.set(form, readersIn(form)).get(form) as Map<Label, number>);

const isSame = (a: unknown, b: unknown): boolean =>
  a === b || (Array.isArray(a) && Array.isArray(b) && a.length === b.length && a.every((it, at) => it === b[at]));

/** INVARIANT: compares whatever members there are, so none that is added to a label or a tree can be dropped here. */
function isSameBut(a: object, b: object, ...others: string[]): boolean {
  const [left, right] = [a, b] as [Record<string, unknown>, Record<string, unknown>];
  for (const name in left) if (!isSame(left[name], right[name]) && !others.includes(name)) return false;
  for (const name in right) if (right[name] !== undefined && left[name] === undefined) return false;
  return true;
}

/** What to put in a form's slots to make this tree, if anything does. */
function fit(form: LabelTree, tree: LabelTree): Readers[] | undefined {
  const [slots, filled] = [slotsOf(form), [] as Readers[]];
  const checked = new Map<Label, Label>();
  function labelFits(a: Label, b: Label): boolean {
    if (checked.get(a) === b) return true;
    checked.set(a, b);
    const slot = slots.get(a);
    if (slot === undefined || !b.readers) return isSameBut(a, b);
    return isSameBut(a, b, "readers") && isSame((filled[slot] ??= b.readers), b.readers);
  }
  function fits(a: LabelTree, b: LabelTree): boolean {
    if (rowsOf(a.items) || a.keys?.size !== b.keys?.size || a.items?.length !== b.items?.length) return false;
    if (!labelFits(a.label, b.label) || !isSameBut(a, b, "label", "keys", "items")) return false;
    if (!a.keys || !b.keys) return a.items?.every((item, at) => fits(item, b.items?.[at] as LabelTree)) ?? true;
    const names = b.keys.keys();
    for (const [key, part] of a.keys) {
      if (key !== names.next().value || !fits(part, b.keys.get(key) as LabelTree)) return false;
    }
    return !a.items;
  }
  return fits(form, tree) ? filled : undefined;
}

function filledIn(form: LabelTree, readers: readonly Readers[]): LabelTree {
  const made = new Map<Label, Label>();
  for (const [label, slot] of slotsOf(form)) made.set(label, { ...label, readers: readers[slot] ?? [] });
  const copy = (tree: LabelTree): LabelTree => ({
    ...tree,
    label: made.get(tree.label) ?? tree.label,
    ...(tree.keys && { keys: new Map([...tree.keys].map(([key, part]) => [key, copy(part)])) }),
    ...(tree.items && { items: tree.items.map(copy) }),
  });
  return copy(form);
}

/** A list whose items are made as they are read. */
export function itemsFrom(rows: Rows): readonly LabelTree[] {
  const { forms, formAt, readersAt } = rows;
  function itemAt(index: number): LabelTree | undefined {
    const [form, readers] = [forms[formAt[index] ?? -1], readersAt[index]];
    return form && readers ? filledIn(form, JSON.parse(readers) as Readers[]) : form;
  }
  const items = new Proxy(formAt, {
    get: (list, key) =>
      typeof key === "string" && /^\d+$/.test(key) ? itemAt(Number(key)) : (Reflect.get(list, key) as unknown),
  }) as unknown as readonly LabelTree[];
  known.set(items, rows);
  return items;
}

/** Takes the trees of a list one by one, and keeps only what sets each apart. */
export function gatherRows(labelOf: (tree: LabelTree) => Label) {
  const [forms, formAt, readersAt] = [[] as LabelTree[], [] as number[], [] as string[]];
  const latest: { form: LabelTree; at: number; own: string }[] = [];
  let all = TRUSTED;
  return {
    add(tree: LabelTree): void {
      all = join(all, labelOf(tree));
      for (const [rank, it] of latest.entries()) {
        const filled = fit(it.form, tree);
        if (!filled) continue;
        const text = JSON.stringify(filled);
        formAt.push(it.at);
        readersAt.push(text === it.own ? "" : text);
        if (rank > 0) latest.unshift(...latest.splice(rank, 1));
        return;
      }
      latest.unshift({ form: tree, at: forms.length, own: JSON.stringify(fit(tree, tree)) ?? "" });
      latest.length = Math.min(latest.length, MAX_TRIED);
      formAt.push(forms.push(tree) - 1);
      readersAt.push("");
    },
    /** An ordinary list where all are the same. */
    items: (): readonly LabelTree[] =>
      forms.length > 1 || readersAt.some(Boolean)
        ? itemsFrom({ forms, formAt, readersAt, all })
        : formAt.map((at) => forms[at] as LabelTree),
  };
}
