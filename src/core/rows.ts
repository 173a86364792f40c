// The labels of a long list. Its items mostly differ only in their readers, and a tree for each would outweigh the data.
// So items that are otherwise alike share one tree, their form, and each keeps only its own readers.
import { join, TRUSTED, type Label } from "./label.ts";
import type { ItemLabels, LabelTree } from "./value.ts";

/** Takes a tree apart: a text that trees of one form have in common, and each distinct list of readers, as JSON. */
function split(tree: LabelTree) {
  const readers: string[] = [];
  /** For each label, the position of its readers in `readers`, or -1 if it is public. */
  const slots = new Map<Label, number>();
  const names = new Map<Label, string>();
  function nameOf(label: Label): string {
    const text = label.readers && JSON.stringify(label.readers);
    if (text && !readers.includes(text)) readers.push(text);
    slots.set(label, text ? readers.indexOf(text) : -1);
    names.set(label, `#${names.size}`);
    return JSON.stringify({ ...label, readers: slots.get(label) });
  }
  // INVARIANT: writes whatever members there are, so none that is added to a label or a tree can be dropped here.
  function write(part: LabelTree): string {
    let text = names.get(part.label) ?? nameOf(part.label);
    for (const member in part) {
      const held = part[member as keyof LabelTree];
      if (member === "label" || held === undefined) continue;
      text += ` ${member} `;
      if (member === "keys") for (const [key, inner] of part.keys ?? []) text += `${key.length}:${key}${write(inner)}`;
      else if (member === "items") for (const inner of part.items ?? []) text += write(inner);
      else text += JSON.stringify(held);
    }
    return `(${text})`;
  }
  return { form: write(tree), readers: `[${readers.join()}]`, slots };
}

const slotsOfForms = new WeakMap<LabelTree, Map<Label, number>>();

function withReaders(form: LabelTree, readers: readonly (readonly string[])[]): LabelTree {
  if (!slotsOfForms.has(form)) slotsOfForms.set(form, split(form).slots);
  const made = new Map<Label, Label>();
  for (const [label, slot] of slotsOfForms.get(form) ?? []) {
    if (label.readers) made.set(label, { ...label, readers: readers[slot] ?? [] });
  }
  const copy = (tree: LabelTree): LabelTree => ({
    ...tree,
    label: made.get(tree.label) ?? tree.label,
    ...(tree.keys && { keys: new Map([...tree.keys].map(([key, part]) => [key, copy(part)])) }),
    ...(tree.items && { items: tree.items.map(copy) }),
  });
  return copy(form);
}

interface Table {
  /** The tree of the first item that had each form. */
  readonly forms: readonly LabelTree[];
  /** For each item, the position of its form. */
  readonly formAt: readonly number[];
  /** For each item, its lists of readers as JSON. Empty if they are the form's own. */
  readonly readersAt: readonly string[];
  /** The join of every label in the list. */
  readonly all: Label;
}

/** Makes an item's tree when it is asked for. */
export class Rows implements ItemLabels {
  readonly table: Table;
  readonly length: number;

  constructor(table: Table) {
    this.table = table;
    this.length = table.formAt.length;
  }

  at(index: number): LabelTree | undefined {
    const { forms, formAt, readersAt } = this.table;
    const [form, readers] = [forms[formAt[index] ?? -1], readersAt[index]];
    return form && readers ? withReaders(form, JSON.parse(readers) as string[][]) : form;
  }

  slice(from?: number, to?: number): LabelTree[] {
    return [...this.table.formAt.keys()].slice(from, to).flatMap((index) => this.at(index) ?? []);
  }

  map(change: (item: LabelTree, index: number) => LabelTree): ItemLabels {
    const rows = gatherRows();
    for (let index = 0; index < this.length; index++) rows.add(change(this.at(index) as LabelTree, index));
    return rows.items();
  }

  *[Symbol.iterator](): Iterator<LabelTree> {
    for (let index = 0; index < this.length; index++) yield this.at(index) as LabelTree;
  }
}

/** Takes the trees of a list one by one, and keeps only what sets each apart. */
export function gatherRows() {
  const [forms, formAt, readersAt] = [[] as LabelTree[], [] as number[], [] as string[]];
  const known = new Map<string, { at: number; readers: string }>();
  let all = TRUSTED;
  return {
    add(tree: LabelTree): void {
      const { form, readers, slots } = split(tree);
      for (const label of slots.keys()) all = join(all, label);
      let first = known.get(form);
      if (!first) known.set(form, (first = { at: forms.push(tree) - 1, readers }));
      formAt.push(first.at);
      readersAt.push(readers === first.readers ? "" : readers);
    },
    /** An ordinary list where all are the same. */
    items: (): ItemLabels =>
      forms.length > 1 || readersAt.some(Boolean)
        ? new Rows({ forms, formAt, readersAt, all })
        : formAt.map((at) => forms[at] as LabelTree),
  };
}
