// Turns a plan's value back into labelled JSON.
import { isList, isObject, MAX_DEPTH, type Json } from "../../core/json/json.ts";
import { isPrivate, isUntrusted, join as joinLabels } from "../../core/label.ts";
import { chosenBy } from "../../core/text/own-links.ts";
import { labelled, labelOf, listOf, mapLabels, type Labelled, type LabelTree } from "../../core/value.ts";
import { STEPS_PER_PART, tooDeep } from "./budget.ts";
import { contentOf, toList, toText } from "./convert.ts";
import type { Machine } from "./machine.ts";
import { CLEAN, join, picked, type Taint } from "./taint.ts";
import { Box, Dict, holds, isCallable, List, Moment, Table, type Value } from "./values.ts";

export interface Exported {
  readonly item: Labelled;
  /** The join of every label in it. */
  readonly taint: Taint;
  /** Covers the computed keys that a view will show. */
  readonly shownKeys: Taint;
}

interface Options {
  /** Joined to every label. */
  readonly under?: Taint;
  readonly hidePrivate?: boolean;
  /** `JSON.stringify` drops what is in a map or a set. Everywhere else it is more use to keep it. */
  readonly dropTables?: boolean;
}

type Field = readonly [key: string, keyTaint: Taint, value: Value];

/** Whether a box is still, in every part that was touched, the value that it was read from. */
function isIntact(box: Box): boolean {
  const parts = box instanceof List || box instanceof Dict ? box.loaded : undefined;
  if (!box.source) return false;
  for (const { raw } of parts?.values() ?? []) {
    if (raw instanceof Box && (raw.over !== CLEAN || !isIntact(raw))) return false;
  }
  return true;
}

export const isAbsent = ({ raw }: Value): boolean => raw === undefined || isCallable(raw);

export function exportValue(m: Machine, root: Value, options: Options = {}): Exported {
  let all = CLEAN;
  let shownKeys = CLEAN;
  let length = 0;

  function count(characters: number): void {
    m.budget.spend(0.25);
    m.budget.allowText(((length += characters + 2) / 2) | 0);
  }

  function weigh(json: Json): void {
    count(typeof json === "string" ? json.length : 0);
    if (isList(json)) json.forEach(weigh);
    if (!isObject(json)) return;
    for (const key in json) {
      count(key.length);
      weigh(json[key] as Json);
    }
  }

  function noted(taint: Taint) {
    all = join(all, taint);
    return taint;
  }

  function intact(source: Labelled, via: Taint): Labelled {
    weigh(source.value);
    all = join(all, labelOf(source.labels));
    const label = noted(via);
    const { hiddenKey: _hidden, ...labels } = source.labels;
    const joined = via === CLEAN ? labels : mapLabels(labels, (own) => joinLabels(own, label));
    return { ...source, labels: chosenBy(joined, via) };
  }

  function leaf({ raw, data, via: ownVia, note }: Value, outer: Taint): Labelled {
    const via = join(ownVia, outer);
    const label = noted(join(data, via));
    count(typeof raw === "string" ? raw.length : 0);
    // Private data that only chose among public strings has written none of this one.
    const notText = (note?.labels.notText ?? (isPrivate(via) && !isPrivate(data))) && { notText: true as const };
    if (!note) {
      const isJson = typeof raw === "string" || typeof raw === "boolean" || Number.isFinite(raw);
      return { value: isJson ? (raw as Json) : null, labels: { label, ...notText } };
    }
    const { origin, spans, conversation } = note.labels;
    // Stretches say that the rest of a string is the planner's own, which is not so of one that an outsider named.
    const labels = { label, ...notText, ...(origin && { origin }), ...(spans && !isUntrusted(via) && { spans }) };
    return { ...note, labels: chosenBy(conversation ? { conversation, ...labels } : labels, via) };
  }

  function object(fields: readonly Field[], shape: Taint, via: Taint, depth: number): Labelled {
    let own = join(shape, via);
    const keys = new Map<string, LabelTree>();
    const entries: [string, Json][] = [];
    for (const [key, keyTaint, part] of fields) {
      if (isAbsent(part)) {
        own = join(own, picked(part.taint));
        continue;
      }
      count(key.length);
      own = join(own, keyTaint);
      const { value, labels } = visit(part, via, depth + 1);
      const isHidden = isUntrusted(keyTaint) || (options.hidePrivate === true && isPrivate(keyTaint));
      if (!isHidden) shownKeys = join(shownKeys, keyTaint);
      keys.set(key, isHidden ? { ...labels, hiddenKey: true } : labels);
      entries.push([key, value]);
    }
    return { value: Object.fromEntries(entries), labels: { label: noted(own), keys } };
  }

  function visit(value: Value, outer: Taint, depth: number): Labelled {
    if (depth >= MAX_DEPTH) throw tooDeep();
    m.budget.spend(STEPS_PER_PART);
    if (!holds(value, Box)) return leaf(value, outer);
    const box = value.raw;
    const via = join(outer, m.flow.placing(value));
    if (box.source && isIntact(box)) return intact(box.source, via);
    count(0);
    if (box instanceof Moment) return labelled(new Date(box.time).toJSON(), noted(join(outer, contentOf(m, value))));
    if (box instanceof Dict) {
      const fields = box.entries.map(([key, part]): Field => [key, box.keyTaint(key), part]);
      return object(fields, box.shape, via, depth);
    }
    const table = box instanceof Table && !options.dropTables ? box : undefined;
    if (box instanceof List || table?.isSet) {
      const items = (box instanceof List ? box : toList(m, value).raw).items;
      const parts = items.map((item) => visit(item, via, depth + 1));
      return listOf(parts, noted(join(box.shape, via)));
    }
    const fields = [...(table?.rows.values() ?? [])].map(([key, part]): Field => {
      const { raw, taint } = toText(m, key);
      return [raw, taint, part];
    });
    return object(fields, CLEAN, via, depth);
  }

  const item = visit(root, options.under ?? CLEAN, 0);
  return { item, taint: all, shownKeys };
}
