// `partOf`, for long lists. Records that share their labels share their parts' labels too, origins included.
import { own, type Json, type JsonObject } from "../../core/json/json.ts";
import { Rows } from "../../core/rows.ts";
import { partOf, type Labelled, type LabelTree } from "../../core/value.ts";

export function* itemsOf(list: Labelled): Generator<Labelled, void> {
  const { items } = list.labels;
  let labels: LabelTree | undefined;
  for (const [index, value] of (list.value as readonly Json[]).entries()) {
    // Rows make a tree each time that one is read.
    const isShared = labels && !(items instanceof Rows) && items?.at(index) === items?.at(index - 1);
    if (!labels || !isShared) ({ labels } = partOf(list, index) as Labelled);
    yield { value, labels };
  }
}

const fieldLabels = new WeakMap<LabelTree, Map<string, LabelTree>>();
let lastSeen: LabelTree | undefined;

export function fieldOf(record: Labelled, key: string): Labelled | undefined {
  const value = own(record.value as JsonObject, key);
  if (value === undefined) return undefined;
  let known = fieldLabels.get(record.labels);
  // Labels that come only once are not worth remembering.
  if (!known && record.labels === lastSeen) fieldLabels.set(record.labels, (known = new Map()));
  lastSeen = record.labels;
  const labels = known?.get(key) ?? (partOf(record, key) as Labelled).labels;
  known?.set(key, labels);
  return { value, labels };
}
