import { asText, wrapperKey, writeJson } from "../../core/json/json.ts";
import type { Label } from "../../core/label.ts";
import { labelOf, type Labelled } from "../../core/value.ts";
import type { Person } from "../../store/types.ts";
import { ROOM, shownPart, type Piece, type Shown } from "../shown.ts";
import { readLayout, type Content } from "../../monitor/release/answer-layout.ts";

export interface Opened {
  readonly shown: Shown;
  readonly label: Label;
  /** The label of the assistant's own words in an answer. */
  readonly voice?: Label;
}

/** One window of a layout. A position's first step is the span whose list or object it leads into. */
function shownLayout(layout: Labelled, at: readonly number[], from: number): Shown | undefined {
  const { text, partAt } = readLayout(layout);
  const [position, ...rest] = at;
  if (position !== undefined) {
    const { item } = partAt(position);
    return item && shownPart(item, rest, from, { under: [position] });
  }
  const shown = shownPart(text, [], from);
  if (shown?.kind !== "text") return undefined;
  const inWindow = (text.labels.spans ?? []).flatMap((span, index) =>
    Math.max(span.from, shown.from) < Math.min(span.to, shown.to) ? [{ index, ...partAt(index) }] : [],
  );
  const room = Math.floor(ROOM / Math.max(1, inWindow.filter(({ item }) => item).length));
  const pieces = shown.pieces.map((piece): Piece => {
    const span = piece.label && inWindow.shift();
    if (!span) return { text: piece.text };
    const part = span.item && shownPart(span.item, [], 0, { under: [span.index], room });
    return { ...piece, handle: span.handle, part };
  });
  return { ...shown, pieces };
}

/** A notice as a page draws it. Undefined once it is no longer stored. */
export async function openNotice(
  { vault }: Person,
  { value, layout }: Content,
  at: readonly number[] = [],
  from = 0,
): Promise<Opened | undefined> {
  const item = await vault.get(layout ?? value);
  const shown = item && (layout ? shownLayout(item, at, from) : shownPart(item, at, from));
  return item && shown && { shown, label: labelOf(item.labels), ...(layout && { voice: readLayout(item).voice }) };
}

/** All of a value, to be copied or saved. */
export function wholeText({ value, text }: Labelled): { text: string; isJson: boolean } {
  const isJson = typeof value !== "string" && (text === undefined || wrapperKey(value, text) === undefined);
  return { text: text ?? (typeof value === "string" ? asText(value) : writeJson(value, 2)), isJson };
}
