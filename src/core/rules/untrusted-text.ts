import { controlOf } from "./control.ts";
import type { Judged } from "../decision.ts";
import { isWebUrl, localHostsOf, stripped } from "../text/hosts.ts";
import { isObject } from "../json/json.ts";
import { isUntrusted, join } from "../label.ts";
import { linksIn, linksOfUrl, urlsIn } from "../text/links.ts";
import { isInsider } from "../text/party.ts";
import { argumentOf } from "../json/template.ts";
import { isOutward } from "../tool-label.ts";
import { isAsItCame, labelOf, partsOf, type Labelled } from "../value.ts";

/** What the rules on links need to know of the untrusted text in one argument. */
export interface UntrustedText {
  /** It is one upstream value as it came. That adds nothing to its links; choosing and ordering several could spell a secret. */
  readonly isForwarded: boolean;
  /** The hosts outside the insiders that it links to. */
  links(): string[];
  /** The same, for the text that a sub-agent wrote and that the tool would send on or open. */
  agentLinks(): string[];
  /** The hosts of its URLs that name this machine or its network. */
  localHosts(): string[];
}

type Text = Labelled<string> & { readonly isKey?: true };

/** Each string in a value, keys included, with its labels. */
export function textsIn(item: Labelled): Text[] {
  const { value, labels } = item;
  if (typeof value === "string") return [{ value, labels }];
  const ofKeys = { label: labels.label, ...(labels.origin && { origin: labels.origin }) };
  const keys = isObject(value)
    ? Object.keys(value).map((key): Text => ({ value: key, labels: ofKeys, isKey: true }))
    : [];
  return [...keys, ...partsOf(item).flatMap(textsIn)];
}

/** The person confirmed a value, and not a key that is spelled like it. */
export const isConfirmedText = (call: Judged, argument: string, { value, isKey }: Text): boolean =>
  !isKey && call.isConfirmed(argument, value);

/** The untrusted values that an argument was put together from. */
function untrustedParts(item: Labelled): Labelled[] {
  if (!isUntrusted(labelOf(item.labels))) return [];
  return item.labels.origin || isUntrusted(item.labels.label) ? [item] : partsOf(item).flatMap(untrustedParts);
}

export function untrustedTextIn(call: Judged, argument: string, arg: Labelled): UntrustedText | undefined {
  if (call.committed?.inside.includes(argument)) return undefined;
  const control = controlOf(call, argument);
  if (!isUntrusted(join(control, labelOf(arg.labels)))) return undefined;
  const { tool } = call;
  const texts = textsIn(arg).filter(
    (it) => isUntrusted(join(it.labels.label, control)) && !isConfirmedText(call, argument, it),
  );
  // The audience of a tool that only reads is the address that it opens.
  const opens = tool.access === "bounded" && tool.input.audience.some((entry) => argumentOf(entry) === argument);
  const isOpened = ({ isKey }: Text) => opens && !isKey;

  function linksOf(it: Text): string[] {
    if (isOpened(it) || isWebUrl(it.value)) return [...linksIn(it.value), ...linksOfUrl(it.value)];
    // A tool that is not outward sends no text anywhere, and one without effects puts none before a reader.
    if (!isOutward(tool)) return [];
    return tool.access === "bounded" && /[\s,]/.test(stripped(it.value)) ? urlsIn(it.value) : linksIn(it.value);
  }

  const outside = (some: Text[]) => [...new Set(some.flatMap(linksOf))].filter((it) => !isInsider(it, call.insiders));
  const [only, ...others] = untrustedParts(arg);
  const isUnchanged = only !== undefined && isAsItCame(only.labels);
  return {
    isForwarded: isUnchanged && others.length === 0 && !isUntrusted(control),
    links: () => outside(texts),
    agentLinks: () => outside(texts.filter(({ labels }) => labels.label.byAgent)),
    localHosts: () => texts.flatMap((it) => localHostsOf(it.value, isOpened(it))),
  };
}
