// Loads what a call's edits would make of each file, for the rule on saved text.
import { formedBy, mayJoin, type Amendment, type Formed } from "../../core/amended.ts";
import { textOf } from "../../core/handles.ts";
import { isUntrusted, TRUSTED, type Label } from "../../core/label.ts";
import { mixedOf, withPlainBreaks } from "../../core/lines.ts";
import { isTableFile } from "../../core/text/active.ts";
import { labelled, plainArgs, type Args } from "../../core/value.ts";
import type { Person } from "../../store/types.ts";
import { localPath, runsIn, textAt } from "./disk.ts";
import { withLinksFollowed, type Placed } from "./places.ts";
import { editsIn, isMarkedItself } from "./written.ts";

const NOTHING: Formed = { loads: [], hosts: [] };

/** Whether a write changes a part of a text, and keeps the rest. */
export const isEdit = ({ write }: Placed): boolean => write.text?.old !== undefined;

async function amendmentOf(person: Person, resource: string, { write, narrow }: Placed, args: Args) {
  const [mark, itself] = await Promise.all([person.resources.labelOf(resource), isMarkedItself(person, resource)]);
  // Only the texts matter here, whoever wrote them.
  const edits = editsIn(write.text, labelled(plainArgs(narrow(args)), TRUSTED));
  const replacements = edits?.map(({ old, text }) => ({ sought: old ? textOf(old) : "", text: textOf(text) }));
  const stored = textAt(localPath(person, resource) ?? "");
  const text = stored === undefined ? undefined : withPlainBreaks(stored);
  const runs =
    text === undefined ? undefined : isUntrusted(mark) ? runsIn(text, itself?.own?.layouts) : [{ text, isOwn: true }];
  const formed = runs && replacements && formedBy(mixedOf(runs), replacements, isTableFile(resource));
  const isOnlyPiece = !isUntrusted(mark) && replacements?.length === 1;
  const argument = write.text?.each ?? write.text?.new ?? "";
  return { argument, mark, formed: formed ?? (isOnlyPiece ? NOTHING : undefined) };
}

export const amendmentsOf = (person: Person, placed: readonly Placed[], args: Args): Promise<Amendment[]> =>
  Promise.all(
    placed
      .filter(isEdit)
      .flatMap((it) => it.resources.flatMap(withLinksFollowed).map((file) => amendmentOf(person, file, it, args))),
  );

/** Whether an edit would now form something that it did not when the gate judged it. */
export function formsMore({ mark, formed }: Amendment, judged: Amendment | undefined, writer: Label): boolean {
  if (!mayJoin(mark, writer)) return false;
  const seen = judged && mayJoin(judged.mark, writer) ? judged.formed : NOTHING;
  if (!formed || !seen) return seen !== undefined;
  const known = new Set([...seen.loads, ...seen.hosts]);
  return [...formed.loads, ...formed.hosts].some((it) => !known.has(it));
}
