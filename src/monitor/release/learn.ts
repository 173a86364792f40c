// What a planner has learned: how it is recorded, and what it makes of the planner's own words.
import { labelOfFiguresIn } from "../../core/figures.ts";
import type { Label } from "../../core/label.ts";
import { privacyOf, type Learned } from "../../core/learned.ts";
import { RAISE } from "../../store/contexts.ts";
import { figuresShown, rememberFigures } from "../../store/figures.ts";
import type { Turn } from "../types.ts";

/** Whose planner it is. */
export type Planner = Pick<Turn, "person" | "context">;

/** Raises the context. It is on disk when this returns. `reveal` is the audit id of the reveal, if it is one. */
export async function learn({ person, context }: Planner, learned: Learned, reveal?: string): Promise<void> {
  await rememberFigures(person, context, learned.figures);
  await person.contexts[RAISE](context, learned.label, reveal, learned.text);
}

/** How private the figures are that the planner has copied into a prompt or a plan. */
export async function figuresCopied({ person, context }: Planner, written: string): Promise<Label> {
  return privacyOf(labelOfFiguresIn(written, await figuresShown(person, context)));
}
