import { extended } from "../extended.ts";
import { membersOf } from "../rules/audience.ts";
import { isList, isObject, own, type Json, type JsonObject } from "../json/json.ts";
import {
  flowsTo,
  isPrivate,
  isUntrusted,
  isWorse,
  join,
  joinAll,
  pickedBy,
  TRUSTED,
  UNKNOWN,
  withIntegrity,
  worse,
  type Confidentiality,
  type Integrity,
  type Label,
} from "../label.ts";
import { isLong, nearest } from "../json/long.ts";
import { gatherRows } from "../rows.ts";
import { hasNoFreeText } from "./checked.ts";
import type { Shape } from "./shape.ts";
import type { FieldLabel, OutputLabel } from "../tool-label.ts";
import type { LabelTree } from "../value.ts";

export interface Labelling {
  readonly output: OutputLabel;
  readonly shape: Shape;
  /** This call, as `tool#call`. */
  readonly source: string;
  readonly args: JsonObject;
  /** The join of the arguments' labels. */
  readonly inputs: Label;
  /** The mark that whatever is better than untrusted takes, unless a schema leaves no room for text in it. */
  readonly onFreeText?: Label;
  /** Outsiders could write the delimiter that this data was split on, and so forge a whole record. */
  readonly forgeable: boolean;
  /** The worst that has been written to this server through the proxy. Without it, `trustedIf` has no effect. */
  readonly written?: Integrity | undefined;
  readonly accepts: (schema: JsonObject, value: Json) => boolean;
}

/** What the label says of a place, before the inputs are joined in. */
interface Claim {
  readonly integrity: Integrity;
  readonly confidentiality: Confidentiality;
  readonly readers: readonly string[];
  readonly isField: boolean;
  /** It is exempt from `onFreeText`. */
  readonly isChecked?: boolean;
  /** Those made from it so far. */
  readonly derived: Record<string, Claim>;
  /** The label that the rest makes. Siblings share it. */
  readonly label: Label;
}

/** A long number of 64 bits, with its marks, is judged as a number. A longer one could carry a message. */
const MAX_LONG_ID = 22;

const present = <T>(items: readonly (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

function isOfType(value: Json, type: Json): boolean {
  if (type === "integer") return Number.isInteger(value);
  return type === (value === null ? "null" : isList(value) ? "array" : typeof value);
}

/** Whether a field's schema leaves this value no room for text. A pattern that lets a blank through may leave some. */
function rulesOutText({ field }: Shape, value: Json): boolean {
  const schema = field?.schema;
  if (!schema) return false;
  if (typeof value !== "string" || isLong(value) || "enum" in schema || "const" in schema) return true;
  return ("pattern" in schema || "format" in schema) && !/\s/.test(value);
}

/** Within one result, every label has the same sources. */
const isSameLabel = (a: Label, b: Label): boolean => a === b || (flowsTo(a, b) && flowsTo(b, a));

/** Records in a row that are labelled alike share their labels, which would otherwise outweigh the data. */
function isAlike(a: LabelTree, b: LabelTree): boolean {
  if (!isSameLabel(a.label, b.label) || a.hiddenKey !== b.hiddenKey || a.notText !== b.notText) return false;
  if (a.items?.length !== b.items?.length || a.keys?.size !== b.keys?.size) return false;
  const others = b.keys?.entries();
  for (const [key, part] of a.keys ?? []) {
    const [otherKey, other] = others?.next().value ?? [];
    if (key !== otherKey || !other || !isAlike(part, other)) return false;
  }
  return a.items?.slice().every((item, index) => isAlike(item, b.items?.at(index) as LabelTree)) ?? true;
}

/** Whether outsiders write any of a result. If so they may write keys too, and only declared keys are shown. */
export const isMixed = (output: OutputLabel, inputs: Label): boolean =>
  isUntrusted(inputs) ||
  output.integrity === "untrusted" ||
  Object.values(output.fields).some((field) => field.integrity !== "trusted");

/** A list of this many items is labelled with pauses, and its labels are kept as rows. */
const LONG_LIST = 128;

/** Labels an upstream's data. It yields wherever it can pause. */
export function* labelResult(data: Json, how: Labelling): Generator<void, LabelTree> {
  const { output, inputs, onFreeText = TRUSTED } = how;
  const sources = [how.source];
  const mixed = isMixed(output, join(inputs, onFreeText));
  /** Gives the labels of a long list that is not inside another. */
  let ofLongList: ((work: () => Generator<void, LabelTree>) => LabelTree) | undefined;

  function claim(parts: Omit<Claim, "label" | "derived">): Claim {
    const stated = {
      integrity: parts.integrity,
      readers: parts.confidentiality === "private" ? parts.readers : null,
      sources,
    };
    // Tools echo their arguments. A field that is better than untrusted is the label's promise that they do not here.
    const label = join(stated, parts.isField && parts.integrity !== "untrusted" ? pickedBy(inputs) : inputs);
    const isFreeText = parts.integrity !== "untrusted" && !parts.isChecked;
    return extended(parts, { derived: {}, label: isFreeText ? join(label, onFreeText) : label });
  }

  const asChecked = (from: Claim, isChecked: boolean): Claim =>
    (from.derived[String(isChecked)] ??= claim({ ...from, isChecked }));

  /** A field that only `trustedIf` trusts has a mark of its own, which every write to the server leaves. */
  const isExempt = ({ integrity, schema }: FieldLabel, value: Json): boolean =>
    integrity === "untrusted" || hasNoFreeText(schema, value);

  function derive(from: Claim, integrity: Integrity, confidentiality = from.confidentiality): Claim {
    return (from.derived[integrity + confidentiality] ??= claim({
      ...from,
      integrity,
      confidentiality,
      isField: true,
    }));
  }

  function claimedBy({ integrity, trustedIf }: FieldLabel, record?: JsonObject): Integrity {
    const { written = "untrusted", forgeable } = how;
    if (!trustedIf || forgeable || !isWorse(integrity, written)) return integrity;
    return Object.entries(trustedIf).every(([key, value]) => own(record, key) === value) ? written : integrity;
  }

  function integrityOf(field: FieldLabel, value: Json, record?: JsonObject): Integrity {
    const { schema } = field;
    const integrity = claimedBy(field, record);
    if (integrity === "untrusted" || !schema) return "untrusted";
    // `pattern` alone passes any list or object.
    const isUnchecked = typeof value === "object" && value !== null && schema["type"] === undefined;
    const judged = isLong(value) && (value as string).length <= MAX_LONG_ID ? nearest(value) : value;
    if (isUnchecked || !how.accepts(schema, judged)) return "untrusted";
    return how.forgeable ? worse(integrity, "constrained") : integrity;
  }

  function claimAt(value: Json, shapes: readonly Shape[], outer: Claim, record?: JsonObject): Claim {
    let here = outer;
    const ofItem = shapes.some((shape) => shape.hasReaders) ? output.readers?.from : undefined;
    const from = shapes.find((shape) => shape.field?.readers)?.field?.readers ?? ofItem;
    if (from && !how.forgeable) {
      const members = membersOf(from, how.args, value);
      here = claim({ ...here, readers: [...new Set(members.flatMap((member) => member.parties ?? []))] });
    }
    if (shapes.some(({ types }) => types && !types.some((type) => isOfType(nearest(value), type))))
      return derive(here, "untrusted");
    const fields = present(shapes.map((shape) => shape.field));
    if (fields.length > 0) {
      const stated = present(fields.map((field) => field.confidentiality));
      const integrity = fields.map((field) => integrityOf(field, value, record)).reduce(worse);
      const ofField = derive(here, integrity, stated.includes("private") ? "private" : stated[0]);
      return onFreeText === TRUSTED
        ? ofField
        : asChecked(
            ofField,
            fields.every((it) => isExempt(it, value)),
          );
    }
    const isTypedNumber = ["number", "boolean"].includes(typeof value) && shapes.some(({ types }) => types);
    if (isTypedNumber && onFreeText !== TRUSTED && !shapes.some(({ expects }) => expects)) return asChecked(here, true);
    const type = isList(value) ? "list" : isObject(value) ? "object" : "leaf";
    return shapes.some(({ expects }) => expects && expects !== type) ? derive(here, "untrusted") : here;
  }

  /** When every part has its own labels, a container adds only its length and order, which its parts' readers know. */
  function structure(here: Claim, parts: readonly LabelTree[]): Label {
    const label = pickedBy(here.label);
    if (!output.readers || parts.length === 0 || label.readers?.length !== 0) return label;
    return { ...label, readers: joinAll(parts.map((part) => part.label)).readers ?? [] };
  }

  function labelObject(value: JsonObject, shapes: readonly Shape[], here: Claim): LabelTree {
    const anyKey = present(shapes.map((shape) => shape.anyKey));
    const keys = new Map<string, LabelTree>();
    for (const shape of shapes) {
      for (const key of shape.keys.keys()) {
        const part = own(value, key);
        if (part === undefined || keys.has(key)) continue;
        keys.set(key, labelPart(part, [...present(shapes.map((it) => it.keys.get(key))), ...anyKey], here, value));
      }
    }
    const others = Object.keys(value).filter((key) => !keys.has(key));
    if (others.length === 0) return { label: structure(here, [...keys.values()]), keys };
    const isOutsiders = mixed || isUntrusted(here.label);
    if (anyKey.length > 0 || !isUntrusted(here.label)) {
      for (const key of others) keys.set(key, { ...labelPart(value[key] ?? null, anyKey, here), hiddenKey: true });
    }
    if (!isOutsiders) return { label: here.label, keys };
    // Outsiders can write keys, and the container's label covers them.
    return { label: here.isField ? derive(here, "untrusted").label : withIntegrity(here.label, "untrusted"), keys };
  }

  function labelPart(value: Json, shapes: readonly Shape[], outer: Claim, record?: JsonObject): LabelTree {
    const here = claimAt(value, shapes, outer, record);
    if (typeof value !== "object" || value === null) {
      const isChecked =
        isPrivate(here.label) && !isUntrusted(here.label) && shapes.some((it) => rulesOutText(it, value));
      return isChecked ? { label: here.label, notText: true } : { label: here.label };
    }
    const isDescribed = shapes.some((it) => it.keys.size > 0 || it.items.size > 0 || it.anyKey || it.anyItem);
    if (!isDescribed && (!mixed || isUntrusted(here.label))) return { label: here.label };
    if (!isList(value)) return labelObject(value, shapes, here);
    const anyItem = present(shapes.map((shape) => shape.anyItem));
    const byIndex = shapes.filter((shape) => shape.items.size > 0);
    const shapesAt = (index: number) =>
      byIndex.length === 0 ? anyItem : [...present(byIndex.map((it) => it.items.get(index))), ...anyItem];
    if (value.length >= LONG_LIST && ofLongList) return ofLongList(() => labelRows(value, shapesAt, here));
    let last: LabelTree | undefined;
    const items = value.map((item, index) => {
      const labels = labelPart(item, shapesAt(index), here);
      return (last = last && isAlike(last, labels) ? last : labels);
    });
    return { label: structure(here, items), items };
  }

  function* labelRows(list: readonly Json[], shapesAt: (index: number) => readonly Shape[], here: Claim) {
    const rows = gatherRows();
    let ofItems = TRUSTED;
    for (const [index, item] of list.entries()) {
      const labels = labelPart(item, shapesAt(index), here);
      ofItems = join(ofItems, labels.label);
      yield rows.add(labels);
    }
    return { label: structure(here, [{ label: ofItems }]), items: rows.items() };
  }

  const root = claim({
    integrity: output.integrity,
    confidentiality: output.confidentiality,
    readers: output.knownTo ?? [],
    isField: false,
  });
  // A first pass only finds the long lists. The second meets them in the same order, when their labels are ready.
  const found: (() => Generator<void, LabelTree>)[] = [];
  ofLongList = (work) => (found.push(work), { label: UNKNOWN });
  const first = labelPart(data, [how.shape], root);
  if (found.length === 0) return first;
  ofLongList = undefined;
  const ready: LabelTree[] = [];
  for (const work of found) ready.push(yield* work());
  ofLongList = () => ready.shift() ?? { label: UNKNOWN };
  return labelPart(data, [how.shape], root);
}

/** The worst label that any part of a result could have. */
export function worstOf({ integrity, confidentiality, fields, knownTo = [] }: OutputLabel): Label {
  const parts = [{ integrity, confidentiality }, ...Object.values(fields)];
  return {
    integrity: parts.map((part) => part.integrity).reduce(worse),
    readers: parts.some((part) => part.confidentiality === "private") ? knownTo : null,
    sources: [],
  };
}
