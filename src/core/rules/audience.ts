import type { Judged } from "../decision.ts";
import { asText, type Json, type JsonObject } from "../json/json.ts";
import { deadEnds } from "../json/jsonpath.ts";
import { parseBare, parseParties, parseTypedId } from "../text/party.ts";
import { argumentOf, fillings, isTemplate, slotsIn, valuesAt } from "../json/template.ts";
import { plainArgs } from "../value.ts";

/** One value that names who receives a call, or who has read an item. */
export interface Member {
  /** As it was written. */
  readonly text: string;
  /** Undefined where it does not parse, which makes it an outsider. */
  readonly parties: readonly string[] | undefined;
  /** It is one address or typed id, with no room for other text. */
  readonly isBare: boolean;
  /** The argument values that it was made from. */
  readonly from: readonly { readonly argument: string; readonly value: Json }[];
}

function typedMembers(template: string, valuesOf: (name: string) => Json[]): Member[] {
  const slots = slotsIn(template);
  const from = slots.flatMap((name) => valuesOf(name).map((value) => ({ argument: argumentOf(name), value })));
  if (from.length === 0) return [];
  const texts = fillings(template, valuesOf);
  if (!texts) return [{ text: template, parties: undefined, isBare: false, from }];
  return texts.map((text) => {
    const party = parseTypedId(text);
    return { text, parties: party === undefined ? undefined : [party], isBare: party !== undefined, from };
  });
}

/** The members that a label's entries name: arguments, paths (`$` is the item) and templates of typed ids. */
export function membersOf(entries: readonly string[], args: JsonObject, item?: Json): Member[] {
  const valuesOf = (name: string) => valuesAt(name, args, item);
  return entries.flatMap((entry) => {
    if (isTemplate(entry)) return typedMembers(entry, valuesOf);
    // A typed id with no slot is a fixed recipient.
    if (/^\w+:/.test(entry)) return [{ text: entry, parties: [entry.toLowerCase()], isBare: true, from: [] }];
    // A server may deliver to a recipient that is not written as the label expects.
    const strays = entry.startsWith("$") ? [] : deadEnds(args, `$.${entry}`).map((value) => [value]);
    return [...valuesOf(entry), ...strays].map((value) => ({
      text: asText(value),
      parties: typeof value === "string" ? parseParties(value) : undefined,
      isBare: typeof value === "string" && parseBare(value) !== undefined,
      from: [{ argument: argumentOf(entry), value }],
    }));
  });
}

export const audienceOf = (call: Judged): Member[] => membersOf(call.tool.input.audience, plainArgs(call.args));
