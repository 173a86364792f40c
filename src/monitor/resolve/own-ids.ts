// An id that goes back unchanged to the server that gave it only picks one of that server's items.
import { isList, mapValues, own, type Json } from "../../core/json/json.ts";
import { argumentOf, valuesAt } from "../../core/json/template.ts";
import { pickedBy } from "../../core/label.ts";
import { isAsItCame, listOf, partsOf, type Args, type Labelled } from "../../core/value.ts";
import type { Config } from "../../policy/schema.ts";
import type { ServedTool } from "../types.ts";
import type { Prepared } from "./prepare.ts";

/** `id`, `note_id`, `noteIds` or `uuid`, at the end of an argument's name or of a path. */
const ID_NAME = /(?:(?:^|[._-])(?:u?u|g)?(?:id|ID)|[a-z](?:Id|ID))s?(?:\[\*\])?$/;
/** One word, which is no path, address or flag. */
const ID = /^\w[\w=-]{0,127}$/;

const isId = (value: Json): boolean => Number.isSafeInteger(value) || (typeof value === "string" && ID.test(value));

/** Such a tool returns a page's ids, and not the server's. */
const readsOutside = ({ label, written }: ServedTool): boolean =>
  (label.access === "bounded" && label.input.audience.length > 0) || written.output?.integrity === "untrusted";

/** A pack says which listings an argument may come from, so this is for servers with none. */
export function withOwnIds(
  config: Config,
  all: ReadonlyMap<string, ServedTool>,
  tool: ServedTool,
  call: Prepared,
): Args {
  if (own(config.packs, tool.server)) return call.args;
  const { audience, refers, payment } = call.label.input;
  const isAddressed = audience.some((entry) => entry.includes(":") || valuesAt(entry, call.real).length > 0);
  const named = [...audience, ...refers, payment?.payee ?? ""].flatMap((it) => it.split(/[{}]/)).map(argumentOf);

  function picked(item: Labelled): Labelled {
    const { value, labels } = item;
    if (isList(value) && !labels.origin) return { ...item, ...listOf(partsOf(item).map(picked), labels.label) };
    const giver = labels.origin && ID_NAME.test(labels.origin.path) ? all.get(labels.origin.tool) : undefined;
    if (giver?.server !== tool.server || readsOutside(giver)) return item;
    if (!isId(value) || !isAsItCame(labels)) return item;
    // The server knows its own id, unless something private chose it or it goes on to someone else.
    const readers = labels.origin?.isPlain && !isAddressed ? null : labels.label.readers;
    return { ...item, labels: { ...labels, label: { ...pickedBy(labels.label), readers } } };
  }
  return mapValues(call.args, (arg, name) => (ID_NAME.test(name) && !named.includes(name) ? picked(arg) : arg));
}
