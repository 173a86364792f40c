// Ways to make a label without core's functions. sealed-labels.long.ts fails if one of them compiles.
import type { Label } from "../../src/core/label.ts";
import type { Labelled } from "../../src/core/value.ts";

declare const hidden: Labelled, trusted: Labelled;

// @ts-expect-error
export const literal: Label = { integrity: "trusted", readers: null, sources: [] };
// @ts-expect-error
export const changedCopy: Label = { ...hidden.labels.label, integrity: "trusted" };
// @ts-expect-error
export const borrowed: Labelled = { value: hidden.value, labels: trusted.labels };
// @ts-expect-error
export const swapped: Labelled = { ...trusted, value: hidden.value };
// @ts-expect-error
hidden.labels = trusted.labels;
