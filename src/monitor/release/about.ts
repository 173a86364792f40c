// The words round a view. All that they say was worked out by core/view.ts, which also counts what it tells.
import type { Json, JsonObject } from "../../core/json/json.ts";
import { pickedBy } from "../../core/label.ts";
import type { Note } from "../../core/sizes.ts";
import { labelled, labelOf, type Labelled } from "../../core/value.ts";
import type { Shown } from "../../core/view.ts";
import type { LabelledResult } from "../types.ts";

const LONG_NUMBER =
  "A number is hidden if it has over 7 significant digits, if it is one of over 64 values in an answer, or if it was " +
  "taken from hidden text. The handle works as an argument and in `show`. To see it, ask for it rounded.";
const PATHS =
  "Extend the handle by the shape's .keys and [positions]. view_handle shows booleans, short numbers and dates. " +
  "An id's handle can go back to its server as it is.";

function inWords(note: Note): [heading: string, said: Json] {
  if (note.kind === "number") return ["why", LONG_NUMBER];
  const { kind, handle, length } = note;
  if (kind === "size") return ["sizes", `over ${length} characters`];
  return ["entries", { length, next: `${handle.slice(0, -"}}".length)}[0:${length}]}}` }];
}

export function worded({ handle, value, more, notes, facts, shape }: Shown): JsonObject {
  const about: Record<string, Record<string, Json>> = {};
  for (const note of notes) {
    const [heading, said] = inWords(note);
    // With a prototype, V8 would make a new class for each handle.
    (about[heading] ??= Object.create(null) as Record<string, Json>)[note.handle] = said;
  }
  return {
    handle,
    value,
    ...(shape !== undefined && { shape, paths: PATHS }),
    ...(more.length > 0 && { more }),
    ...about,
    ...((more.length > 0 || "entries" in about) && { next: "Pass a `next` handle to view_handle to see on." }),
    ...facts,
  };
}

/** What a tool's label has read from the text of its result. */
export function factsOf({ facts = {}, data }: LabelledResult): Labelled<JsonObject> | undefined {
  const { ok, status, cut, sha } = facts;
  const said = {
    ...(ok === "read" && { ok: true }),
    ...(status !== undefined && { status }),
    ...(sha !== undefined && { sha }),
    ...(cut && { cut: { ...cut, message: `The text was cut. Repeat the call with ${cut.argument} ${cut.next}.` } }),
  };
  return Object.keys(said).length > 0 ? labelled(said, pickedBy(labelOf(data.labels))) : undefined;
}
