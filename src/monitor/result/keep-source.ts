// Keeps a result that outsiders had a say in, so that a question can name it and offer it to be read.
import { extended } from "../../core/extended.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { attributed, hasLongList, type Place } from "../../core/doubts.ts";
import { isList, type JsonObject } from "../../core/json/json.ts";
import { placesOf } from "../../core/json/jsonpath.ts";
import type { Label } from "../../core/label.ts";
import { fillings, valuesAt } from "../../core/json/template.ts";
import type { About, Labelled, SourceName } from "../../core/value.ts";
import { newId } from "../../store/ids.ts";
import type { Scope } from "../types.ts";

/** The items of a longer list are one source. */
const MAX_ITEMS = 100;
const MAX_NAME = 200;
/** A plan's or a sub-agent's result is stored only for this, and nobody would read a longer one. */
const MAX_UNSEEN = 1024 * 1024;

export interface Read {
  /** As the client names it. */
  readonly tool: string;
  readonly written: WrittenLabel;
  readonly args: JsonObject;
  /** The join of the request's labels. */
  readonly passed: Label;
}

export function aboutOf({ value }: Labelled, { tool, written: { input, output = {} }, args }: Read): About {
  const asked = Object.values(args).find((it): it is string => typeof it === "string" && it.length <= MAX_NAME);
  const [path] = input?.paths ?? [];
  const usual = path === undefined ? undefined : { kind: "file", title: `{${path}}` };
  const naming: typeof output.name = output.name ?? usual;
  const found = placesOf(value, naming?.each ?? output.readers?.each ?? (isList(value) ? "$[*]" : "$"));
  const nameOf = (item = value): SourceName => {
    const fill = (template?: string) =>
      template &&
      fillings(template, (name) => valuesAt(name, args, item))
        ?.join(", ")
        .slice(0, MAX_NAME);
    return { kind: naming?.kind, by: fill(naming?.by), title: fill(naming?.title) };
  };
  if (found.length < 2) return { tool, asked, ...nameOf(found[0]?.value) };
  const items = found.length > MAX_ITEMS ? [] : found.map((it) => ({ place: it.place, ...nameOf(it.value) }));
  return { tool, ...nameOf(), count: found.length, items };
}

/** The data with its doubts, and where it is stored. If it cannot be stored, nobody can vouch for it. */
export async function keepSource({ turn, caller }: Scope, data: Labelled, read: Read) {
  const { length } = data.text ?? (typeof data.value === "string" ? data.value : "");
  if (hasLongList(data.labels) || (caller !== "planner" && length > MAX_UNSEEN)) return { data };
  const [id, about] = [newId("h"), aboutOf(data, read)];
  const places = about.items?.map(({ place }): Place => place) ?? [];
  const kept = { ...data, labels: attributed(data.labels, id, places, read.passed) };
  return turn.person.vault.put(extended(kept, { about }), id).then(
    (stored) => ({ data: kept, stored }),
    () => ({ data }),
  );
}
