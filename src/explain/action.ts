// What a call would do, as the start of a sentence.
import type { Judged } from "../core/decision.ts";
import { asText, isObject, type Json } from "../core/json/json.ts";
import { slotsIn, valuesAt } from "../core/json/template.ts";
import type { ToolDefinition } from "../core/tool-definition.ts";
import { isOutward } from "../core/tool-label.ts";
import { plainArgs } from "../core/value.ts";
import { recipientsOf } from "./recipients.ts";
import { leavesOf } from "./records.ts";
import { listed, quote, quoteAddress, type Sentence } from "./sentence.ts";
import type { Subject } from "./subjects.ts";

/** What a server and a label say about a call. */
export interface Wording {
  /** As pinned. */
  readonly definition: ToolDefinition;
  /** The words of each case that the call meets. */
  readonly cases: readonly string[];
  /** The server's paths are this machine's. */
  readonly isLocal: boolean;
}

export interface Action {
  readonly call: Judged;
  /** The label's words for what the call does. */
  readonly says?: readonly string[] | undefined;
  readonly wording?: Wording | undefined;
  readonly subjects: readonly Subject[];
}

/** An id goes by the name of its record, and an object by its fields. */
export function valueInWords(value: Json, subjects: readonly Subject[], as = quote): Sentence {
  const leaves = leavesOf(value, false);
  const subject = subjects.find(({ id, title }) => title && leaves.some((it) => String(it.value) === id));
  if (subject?.title) return [quote(subject.title), " (", quote(subject.id), ")"];
  if (isObject(value)) return listed(leaves.map((it) => [as(`${it.key}: ${it.value}`)]));
  return [typeof value === "number" ? String(value) : as(asText(value))];
}

/** The server's own words for a tool that no label has words for. */
export function pinnedWords({ title, annotations, description }: ToolDefinition): string | undefined {
  const first = description?.trim().split(/\.(?:\s|$)|\n/, 1)[0];
  return [title, annotations?.["title"], first].find((it): it is string => typeof it === "string" && it.trim() !== "");
}

/** What the call does, and then whatever else a case says that it does. */
export function actionsOf({ call, says = [], wording, subjects }: Action): [Sentence, ...Sentence[]] {
  const { access, input } = call.tool;
  const { payment, audience, refers } = input;
  const args = plainArgs(call.args);
  const recipients = recipientsOf(call);
  const everyone = listed([...new Set(recipients.map(({ party }) => party))].map((it) => [quoteAddress(it)]));
  function slot(name: string): Sentence {
    if (name === "@audience") return everyone;
    const as = recipients.some((it) => it.argument === name) ? quoteAddress : quote;
    const hasTenths = (it: Json): it is number =>
      name === payment?.amount && typeof it === "number" && /\.\d$/.test(`${it}`);
    return listed(
      valuesAt(name, args).map((it) =>
        hasTenths(it) ? [it.toFixed(2)] : valueInWords(it, name === payment?.payee ? [] : subjects, as),
      ),
    );
  }
  /** An empty slot goes, with the space before it. */
  const filled = (template: string): Sentence =>
    template
      .replace(/ \{([^{}]+)\}/g, (all, name: string) => (slot(name).length > 0 ? all : ""))
      .split(/\{([^{}]+)\}/)
      .flatMap((it, at) => (at % 2 ? slot(it) : it ? [it] : []));

  const [gravest, ...others] = [...new Set(wording?.cases)].map(filled);
  if (gravest) return [gravest, ...others];
  const usual = [
    ...(payment?.currency ? [`Pay {${payment.amount}} {${payment.currency}} to {${payment.payee}}`] : []),
    ...(payment ? [`Pay {${payment.amount}} to {${payment.payee}}`] : []),
    ...(access === "bounded" ? audience.filter((it) => /^\w+$/.test(it)).map((it) => `Open {${it}}`) : []),
  ];
  const template = [...says, ...usual].find((it) => slotsIn(it).every((name) => slot(name).length > 0));
  if (template) return [filled(template)];

  const pinned = wording && pinnedWords(wording.definition);
  const isSent = isOutward(call.tool) && everyone.length > 0;
  const attached = refers.flatMap((name) => valuesAt(name, args));
  const things = attached.length > 0 && isSent ? attached : subjects.filter(({ title }) => title).map(({ id }) => id);
  const what = listed(things.map((it) => valueInWords(it, subjects)));
  const parts = [...(what.length > 0 ? [" with ", ...what] : []), ...(isSent ? [", addressed to ", ...everyone] : [])];
  return [["Run ", pinned ? quote(pinned) : call.name, ...parts]];
}
