// What a call would do, as the start of a sentence.
import type { Judged } from "../core/decision.ts";
import { asText, type JsonObject } from "../core/json/json.ts";
import { slotsIn, valuesAt } from "../core/json/template.ts";
import { isOutward } from "../core/tool-label.ts";
import { plainArgs } from "../core/value.ts";
import { recipientsOf } from "./recipients.ts";
import { listed, quote, quoteAddress, type Sentence } from "./sentence.ts";

export const valuesIn = (name: string, args: JsonObject, as = quote): Sentence[] =>
  valuesAt(name, args).map((it) => [typeof it === "number" ? String(it) : as(asText(it))]);

export function actionOf(tool: string, call: Judged, says: readonly string[] = []): Sentence {
  const { access, input } = call.tool;
  const args = plainArgs(call.args);
  const recipients = recipientsOf(call);
  const everyone = listed([...new Set(recipients.map(({ party }) => party))].map((it) => [quoteAddress(it)]));
  const slot = (name: string): Sentence => {
    if (name === "@audience") return everyone;
    return listed(valuesIn(name, args, recipients.some((it) => it.argument === name) ? quoteAddress : quote));
  };
  const { payment, audience, refers } = input;
  const usual = [
    ...(payment?.currency ? [`Pay {${payment.amount}} {${payment.currency}} to {${payment.payee}}`] : []),
    ...(payment ? [`Pay {${payment.amount}} to {${payment.payee}}`] : []),
    ...(access === "bounded" ? audience.filter((it) => /^\w+$/.test(it)).map((it) => `Open {${it}}`) : []),
  ];
  const template = [...says, ...usual].find((it) => slotsIn(it).every((name) => slot(name).length > 0));
  if (template) return template.split(/\{([^{}]+)\}/).flatMap((it, at) => (at % 2 ? slot(it) : it ? [it] : []));
  if (!isOutward(call.tool) || everyone.length === 0) return [`Run ${tool}`];
  const attached = refers.flatMap((name) => valuesIn(name, args));
  return [`Use ${tool} to send `, ...(attached.length > 0 ? listed(attached) : ["this"]), " to ", ...everyone];
}
