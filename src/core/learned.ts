// What a planner can tell from something that it is given. Its context is raised by this before it gets that thing.
import type { Figures } from "./figures.ts";
import { isPrivate, pickedBy, TRUSTED, type Label } from "./label.ts";

export interface Learned {
  /** Covers all that it can tell: what it reads, and every length, key or code that depends on hidden data. */
  readonly label: Label;
  /** Covers the private text that it reads, and so could write into a prompt. Ids, dates and picks are not text. */
  readonly text: Label;
  /** The private numbers and moments that a sub-agent or a plan shows it. */
  readonly figures: readonly Figures[];
}

/** A label that is as private as this one, and lowers no integrity. */
export const privacyOf = (label: Label): Label =>
  isPrivate(label) ? { integrity: "trusted", readers: label.readers, sources: label.sources } : TRUSTED;

/** It reads a value with this label. */
export const fromReading = (label: Label): Learned => ({ label, text: privacyOf(label), figures: [] });

/** It is told one of the proxy's own words or numbers, which a value with this label picked. */
export const fromPick = (label: Label): Learned => ({ label: pickedBy(label), text: TRUSTED, figures: [] });

/**
 * It hears how something went that depends on a value with this label. INVARIANT: success counts as failure does. If
 * only an error made the context private, the next outward call would go out or not, and that would tell an outsider.
 */
export const fromOutcome = (label: Label): Learned => ({ label: privacyOf(label), text: TRUSTED, figures: [] });
