// An answer is stored twice: as plain text, and as a layout that keeps the assistant's words apart from each value.
import { concat, handleFor, parseHandle, writeStep } from "../../core/handles.ts";
import { isList, wrapperKey } from "../../core/json/json.ts";
import { join, TRUSTED, type Label } from "../../core/label.ts";
import { labelled, labelOf, listOf, objectOf, partOf, type Labelled } from "../../core/value.ts";
import { outline } from "../../explain/outline.ts";

/** The assistant's own words, or a value and the handle that named it. */
export type Written = string | (Labelled & { readonly handle?: string | undefined });

/** A notice's content. Both are vault ids. With no `layout`, as for a failure's cause, the value is shown as it is. */
export interface Content {
  readonly value: string;
  readonly layout?: string | undefined;
}

/** Stands in a layout's text for a list or an object. */
const STAND_IN = "\uFFFC";
const DATA_URL = /^data:(image\/\w+);base64,/;

const isContainer = ({ value }: Labelled): boolean => typeof value === "object" && value !== null;

/** A file's text without the wrapper that its server put round it, and a `data:` address as the image that it holds. */
function unwrapped(item: Exclude<Written, string>): Exclude<Written, string> {
  const isWrapped = item.text !== undefined && wrapperKey(item.value, item.text) !== undefined;
  const text = isWrapped ? item.text : item.value;
  if (typeof text !== "string") return item;
  const [start, mimeType] = DATA_URL.exec(text) ?? [];
  const value = start && mimeType ? { mimeType, data: text.slice(start.length) } : text;
  return { ...labelled(value, labelOf(item.labels)), handle: item.handle };
}

/** For one field of a listed record, such as a mail's subject, the handle of the whole record. */
function recordOf(handle: string): string {
  const { id, steps } = parseHandle(handle);
  const path = steps.slice(0, -1).filter((step) => typeof step !== "object");
  const isField = typeof steps.at(-1) === "string" && path.length === steps.length - 1;
  return isField ? handleFor(id, path.map(writeStep).join("")) : handle;
}

/** `voice` labels the assistant's own words, and `whole` whatever else decided the answer. */
export function compose(written: readonly Written[], voice: Label, whole: Label = voice) {
  const pieces = written.map((piece) => (typeof piece === "string" ? piece : unwrapped(piece)));
  const plain = concat(pieces, ({ value, first }) =>
    isList(value) && value.length > 0 ? `\n${outline(value, first)}\n` : outline(value),
  );
  const label = join(join(plain.labels.label, whole), voice);
  const text = concat(pieces, (item) => (isContainer(item) ? STAND_IN : outline(item.value)));
  const parts = pieces
    .filter((piece) => typeof piece !== "string")
    .map((item) =>
      objectOf({
        ...(item.handle !== undefined && { handle: labelled(recordOf(item.handle), TRUSTED) }),
        ...(isContainer(item) && { value: item, first: labelled(item.first ?? 0, TRUSTED) }),
      }),
    );
  return {
    plain: { ...plain, labels: { ...plain.labels, label } },
    layout: objectOf({ text, parts: listOf(parts), voice: labelled(null, voice) }, label),
  };
}

/** A string that a plan built, taken apart again. */
export function takenApart(item: Labelled): Written[] {
  const { value, labels } = item;
  if (typeof value !== "string" || !labels.spans) return [item];
  const { spans } = labels;
  const pieces = spans.flatMap(({ from, to, label }, at) => [
    value.slice(spans[at - 1]?.to ?? 0, from),
    labelled(value.slice(from, to), label),
  ]);
  return [...pieces, value.slice(spans.at(-1)?.to ?? 0)];
}

export function readLayout(layout: Labelled) {
  const [text, parts] = [partOf(layout, "text") as Labelled<string>, partOf(layout, "parts")];
  return {
    text,
    voice: (partOf(layout, "voice") ?? layout).labels.label,
    /** What fills the span of `text` at this position, where it is more than its text. */
    partAt: (position: number): { handle?: string | undefined; item?: Labelled | undefined } => {
      const part = parts && partOf(parts, position);
      const [handle, first, item] = ["handle", "first", "value"].map((key) => part && partOf(part, key));
      return { handle: handle?.value as string | undefined, item: item && { ...item, first: Number(first?.value) } };
    },
  };
}
