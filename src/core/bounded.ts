import { canonical, isList, isObject, own, type Json, type JsonObject } from "./json/json.ts";
import { isPrivate, isUntrusted, pickedBy, steeredBy, withIntegrity, type Label } from "./label.ts";
import { MOMENTS } from "./json/moments.ts";
import { branches, declaredItems, declaredKeys, spelledOut } from "./json/subschemas.ts";
import { mapLabels, type Labelled, type LabelTree } from "./value.ts";

/** More bounded leaves than this could spell out a message. */
const MAX_BOUNDED_LEAVES = 64;
/** More different single characters than this could spell a word. */
const MAX_LETTERS = 2;
/** A longer number could be an account or a phone. */
const MAX_DIGITS = 7;

const significantDigits = (value: number): number =>
  Math.abs(value)
    .toExponential()
    .replace(/\.|e.*/g, "").length;

function isMoment(text: string, { format }: JsonObject): boolean {
  return typeof format === "string" && own(MOMENTS, format)?.(text) === true && !/\.\d{4}/.test(text);
}

/** An allow-list, judged on the value itself, so that a flaw in a schema or its validator lets no text through. */
export function isBounded(value: Json, schemas: readonly JsonObject[]): boolean {
  if (value === null || typeof value === "boolean") return true;
  if (typeof value === "number" && Number.isFinite(value) && significantDigits(value) <= MAX_DIGITS) return true;
  if (typeof value === "string" && schemas.some((schema) => isMoment(value, schema))) return true;
  const options = spelledOut(schemas);
  return typeof value === "object" ? options.some((it) => canonical(it) === canonical(value)) : options.includes(value);
}

/**
 * Makes a value's steered parts untrusted if they read as text side by side: letters anywhere in it, or more than
 * `maxItems` bare items of lists, such as character codes. A server's own values do not count, whatever picked them.
 */
export function hideSpelling(whole: Labelled, maxItems = MAX_BOUNDED_LEAVES): Labelled {
  const letters = new Set<string>();
  let items = 0;

  function count(value: Json, labels: LabelTree, isItem: boolean): void {
    const { label } = labels;
    if (labels.origin || !(label.steered ?? labels.keys ?? labels.items)) return;
    if (isList(value)) value.forEach((item, index) => count(item, labels.items?.at(index) ?? { label }, true));
    else if (isObject(value)) {
      for (const [key, part] of Object.entries(value)) count(part, labels.keys?.get(key) ?? { label }, false);
    } else {
      if (isItem) items++;
      if (typeof value === "string" && /^.$/su.test(value)) letters.add(value);
    }
  }

  count(whole.value, whole.labels, false);
  if (letters.size <= MAX_LETTERS && items <= maxItems) return whole;
  return { ...whole, labels: mapLabels(whole.labels, (it) => (it.steered ? withIntegrity(it, "untrusted") : it)) };
}

/** A plan's result, in which the booleans and short numbers that it computed count as picked, if they are few enough. */
export function withBoundedShown(whole: Labelled): Labelled {
  let leaves = 0;

  function visit(value: Json | undefined, labels: LabelTree): LabelTree {
    const { label, keys, items, origin } = labels;
    if (origin || value === undefined) return labels;
    if (isList(value)) return items ? { ...labels, items: items.map((it, at) => visit(value[at], it)) } : labels;
    if (isObject(value)) {
      return keys
        ? { ...labels, keys: new Map([...keys].map(([key, it]) => [key, visit(own(value, key), it)])) }
        : labels;
    }
    const isComputed = isUntrusted(label) && isBounded(value, []);
    if (isComputed || label.steered) leaves++;
    return isComputed ? { ...labels, label: steeredBy(label) } : labels;
  }

  const labels = visit(whole.value, whole.labels);
  return leaves > MAX_BOUNDED_LEAVES ? whole : { ...whole, labels };
}

/** Labels a sub-agent's answer: what it could only pick is constrained, and what it could write is untrusted. */
export function labelAgentAnswer(schema: JsonObject, answer: Json, agentLabel: Label): Labelled {
  const written = withIntegrity(agentLabel, "untrusted");
  const picked = pickedBy(written);
  const steered = steeredBy(written);
  let leaves = 0;

  function labelPart(value: Json, schemas: readonly JsonObject[], isItem = false): LabelTree {
    // An empty container says as much as a boolean does.
    const isEmpty = typeof value === "object" && value !== null && Object.keys(value).length === 0;
    if (isEmpty || isBounded(value, schemas)) {
      leaves++;
      // An option may be a letter or a word, and a list's items may be codes for them.
      const isOption = typeof value === "string" && !schemas.some((it) => isMoment(value, it));
      return { label: isOption || isItem ? steered : picked, ...(isOption && isPrivate(written) && { notText: true }) };
    }
    if (isList(value)) {
      const ofItems = declaredItems(schema, schemas);
      return { label: picked, items: value.map((item) => labelPart(item, ofItems, true)) };
    }
    if (!isObject(value)) return { label: written };
    const keys = new Map<string, LabelTree>();
    for (const [key, ofKey] of declaredKeys(schema, schemas)) {
      const part = own(value, key);
      if (part !== undefined) keys.set(key, labelPart(part, ofKey));
    }
    return { label: keys.size === Object.keys(value).length ? picked : written, keys };
  }

  const labels = labelPart(answer, branches(schema, [schema]));
  return hideSpelling({
    value: answer,
    labels: leaves > MAX_BOUNDED_LEAVES ? mapLabels(labels, () => written) : labels,
  });
}
