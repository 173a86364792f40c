// The private numbers and dates that sub-agents and plans have shown to a context, until it is reset.
import type { Figures } from "../core/figures.ts";
import { canonical } from "../core/json/json.ts";
import { joinAll } from "../core/label.ts";
import { relatedRecords } from "./chat-records.ts";
import { idOf } from "./contexts.ts";
import type { ContextKey, Person } from "./types.ts";

/** Past this many in one context, the oldest give way to a record that takes any number for one of them. */
const MAX_FIGURES = 50_000;

interface Kept {
  readonly epoch: string;
  /** When the last one was added. */
  readonly at?: number;
  readonly figures: readonly Figures[];
}

const keyOf = (context: ContextKey) => `figures/${idOf(context)}`;

function withinLimit(figures: readonly Figures[]): readonly Figures[] {
  let room = MAX_FIGURES;
  const last = figures.findLastIndex(({ shown }) => (room -= (shown?.length ?? 0) + 10) < 0);
  if (last < 0) return figures;
  return [{ label: joinAll(figures.slice(0, last + 1).map(({ label }) => label)) }, ...figures.slice(last + 1)];
}

export async function rememberFigures(person: Person, context: ContextKey, added: readonly Figures[]): Promise<void> {
  if (added.length === 0) return;
  const { epoch } = await person.contexts.get(context);
  await person.records.update<Kept>(keyOf(context), (old) => {
    const known = old?.epoch === epoch ? old.figures : [];
    const texts = new Set(known.map(canonical));
    const news = added.filter((it) => !texts.has(canonical(it)));
    return news.length === 0 ? old : { epoch, at: Date.now(), figures: withinLimit([...known, ...news]) };
  });
}

export async function figuresShown(person: Person, context: ContextKey): Promise<readonly Figures[]> {
  const kept = await relatedRecords<Kept>(person, context, "figures/");
  return kept.flatMap(({ context: { epoch }, record }) => (record.epoch === epoch ? record.figures : []));
}
