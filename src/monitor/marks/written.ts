// What a write is about to do to the person's own part of a file or record, for the mark that it leaves.
import { unsafeVouched } from "../../core/endorsement.ts";
import { isList, isObject, mapValues, own, stringsIn, type Json } from "../../core/json/json.ts";
import { isSteered, isUntrusted, join, joinAll, UNKNOWN, type Label } from "../../core/label.ts";
import { privacyOf } from "../../core/learned.ts";
import { edited, labelOfOwn, layoutOf, mixedOf, withPlainBreaks, type Edit } from "../../core/lines.ts";
import { keyOf, type MarkDetail, type Own } from "../../core/marks.ts";
import { hasUnseen } from "../../core/text/visible.ts";
import { labelled, labelOf, partOf, partsOf, plainArgs, type Args, type Labelled } from "../../core/value.ts";
import { isPlainFile } from "../../policy/paths.ts";
import { digestOf } from "../../store/ids.ts";
import type { Person } from "../../store/types.ts";
import { isAbsent } from "./current.ts";
import { digestOfLine, localPath, runsIn, textAt } from "./disk.ts";
import type { Write } from "./places.ts";

/** Nobody reads more in a prompt. */
const MAX_ENDORSED_CHARACTERS = 20_000;

/** Whether a prompt can show a person all that a model would read in these arguments. */
export function canBeRead(args: Args): boolean {
  const texts = stringsIn(plainArgs(args));
  return texts.join("").length <= MAX_ENDORSED_CHARACTERS && !texts.some(hasUnseen);
}

/** A call's control and arguments, once the person has endorsed all of it. It stays as private as it was. */
export const unsafeEndorsed = (control: Label, args: Args): { control: Label; args: Args } => ({
  control: privacyOf(control),
  args: mapValues(args, (arg) => ({ ...unsafeVouched(arg, []), text: arg.text })),
});

export interface FileWrite {
  readonly resource: string;
  readonly label: Label;
  /** What chose the call, and the arguments that name the file. */
  readonly control: Label;
  readonly naming: Label;
  /** Undefined where no label says how the arguments change the text. */
  readonly edits: readonly Edit[] | undefined;
}

export const isMarkedItself = async ({ resources }: Person, resource: string) =>
  (await resources.near([resource])).find((it) => isUntrusted(it.label) && keyOf(it.resource) === keyOf(resource));

/** The file's lines as they will be, and as they are. Undefined if the write must mark all of it. */
export async function ownLines(
  person: Person,
  { resource, control, naming, edits }: FileWrite,
): Promise<Own | undefined> {
  const path = localPath(person, resource);
  if (path === undefined || !edits || isUntrusted(control) || isSteered(naming)) return undefined;
  const stored = isAbsent(path) ? "" : textAt(path);
  if (stored === undefined) return undefined;
  // Tools that replace a part of a text look for it with plain line breaks.
  const text = edits.some(({ old }) => old) ? withPlainBreaks(stored) : stored;
  const mark = await isMarkedItself(person, resource);
  const file = mixedOf(mark ? runsIn(text, mark.own?.layouts) : [{ text, isOwn: true }]);
  const after = edited(file, edits);
  const layouts = after && [layoutOf(after, digestOfLine), layoutOf(file, digestOfLine)];
  return layouts && { label: joinAll([control, naming, labelOfOwn(edits)]), layouts };
}

/** To be called before the write. It reads the file only if the write is untrusted or the file is marked. */
export async function detailOfWrite(person: Person, write: FileWrite): Promise<MarkDetail> {
  const { resource, label, control, naming } = write;
  const path = localPath(person, resource);
  const mark = path === undefined ? undefined : await isMarkedItself(person, resource);
  if (path === undefined || (!mark && !isUntrusted(label))) return { names: join(control, naming) };
  const isHere = isPlainFile(path);
  const text = isHere && !mark ? textAt(path) : undefined;
  return {
    // Whoever edits a file that was there has not written its name.
    names: join(isHere ? privacyOf(control) : control, naming),
    own: await ownLines(person, write),
    before: text === undefined ? undefined : await person.vault.put(labelled(text, UNKNOWN)),
    isHere,
  };
}

/** Undefined unless trusted control wrote the list of edits, and each has all its parts. */
export function editsIn(rule: Write["text"], args: Labelled): Edit[] | undefined {
  const list = rule?.each === undefined ? undefined : partOf(args, rule.each);
  if (!rule || (rule.each !== undefined && (!list || !isList(list.value) || isSteered(list.labels.label))))
    return undefined;
  const edits = (list ? partsOf(list) : [args]).map((item) => {
    const [text, old] = [partOf(item, rule.new), rule.old === undefined ? undefined : partOf(item, rule.old)];
    return typeof text?.value === "string" && (old || rule.old === undefined) ? { text, old } : undefined;
  });
  return edits.every((it) => it !== undefined) ? edits : undefined;
}

const isString = (value: Json): value is string => typeof value === "string";

/** The untrusted texts in the list that a write names. Undefined if anything else in the call is untrusted. */
export function ownTexts({ each, texts: key }: Write, args: Args, control: Label): Own | undefined {
  const records = each === undefined ? undefined : own(args, each);
  const [record, ...more] = records && isList(records.value) ? partsOf(records) : [];
  const list = record && key !== undefined && more.length === 0 ? partOf(record, key) : undefined;
  if (!records || !list || !isObject(record?.value) || !isList(list.value) || !list.value.every(isString))
    return undefined;
  const others = [
    ...Object.keys(record.value).flatMap((name) => (name === key ? [] : (partOf(record, name) ?? []))),
    ...Object.values(args).filter((it) => it !== records),
  ];
  const labels = [records.labels.label, record.labels.label, ...others.map((it) => labelOf(it.labels))];
  if (isUntrusted(control) || labels.some(isSteered)) return undefined;
  const texts = partsOf(list).map(({ value, labels: { label } }) => ({ value, label }));
  return {
    label: joinAll([control, ...labels, ...texts.map(({ label }) => label).filter((it) => !isUntrusted(it))]),
    except: texts.filter(({ label }) => isUntrusted(label)).map(({ value }) => digestOf(value)),
  };
}
