// How a question starts: what would happen, and what is unusual in it, in the person's terms. It holds hidden text.
import { controlOf } from "../core/rules/control.ts";
import type { Judged, Finding, RuleCode } from "../core/decision.ts";
import { asText, own, stringsIn } from "../core/json/json.ts";
import { isAmong, isUntrusted, isWorse, joinAll, TRUSTED, type Label } from "../core/label.ts";
import { argumentOf } from "../core/json/template.ts";
import { labelOf, partsOf, plainArgs, type Labelled } from "../core/value.ts";
import type { Context, Person } from "../store/types.ts";
import { actionOf, valuesIn } from "./action.ts";
import { aboutRecipients, recipientsOf } from "./recipients.ts";
import { asLine, listed, mentions, quote, quoteAddress, type Sentence } from "./sentence.ts";
import { originOf } from "./sources.ts";

const MAX_NOTES = 12;
/** A longer value is named by its argument. */
const SHORT = 100;

/** A call that asks. */
export interface Asking {
  readonly call: Judged;
  readonly findings: readonly Finding[];
  readonly context: Context;
  /** The label's words for what the call does. */
  readonly says: readonly string[] | undefined;
  /** The payees of the standing rules. */
  readonly enrolled: readonly string[];
  readonly asksNewChat: boolean;
}

export interface Summary {
  readonly lead: Sentence;
  readonly notes: readonly Sentence[];
  /** Who would learn what. */
  readonly learns?: Sentence | undefined;
  /** What the assistant has read and when, where the question asks first whether this is a new chat. */
  readonly newChat?: Sentence | undefined;
}

const addresses = (parties: readonly string[]): Sentence => listed(parties.map((it) => [quoteAddress(it)]));

const timeOf = (at: number): string =>
  new Date(at).toLocaleString("en", { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" });

/** What made the context as bad as it is, and when. */
async function whatWasRead(person: Person, { label, reasons }: Context): Promise<Sentence> {
  const first = reasons.find((it) => it.label.integrity === label.integrity);
  const { doubts = [] } = label;
  // Its other sources may have given no more than a date.
  const then = first?.label.doubts?.filter((it) => isAmong(it, doubts)) ?? [];
  const rest = then.length > 0 ? doubts.filter((it) => !isAmong(it, then)) : [];
  const what = await originOf(
    person,
    then.length > 0 ? { ...label, doubts: then } : label.doubts || !first ? label : first.label,
  );
  const more =
    rest.length > 0 ? [", and it has seen parts of ", ...(await originOf(person, { ...label, doubts: rest }))] : [];
  const saw = isUntrusted(label) ? "read text" : "saw a number, date or choice";
  return [first ? `On ${timeOf(first.at)}, the` : "The", ` assistant ${saw} from `, ...what, ...more, "."];
}

/** Each host as the link that it stands in, where that can be found. */
function linksTo(hosts: readonly string[], arg: Labelled | undefined): Sentence {
  const words = stringsIn(arg?.value ?? null).flatMap((it) => it.split(/[\s<>"'()]+/));
  const linkTo = (host: string): Sentence => {
    const link = words.find((it) => it.toLowerCase().includes(host.toLowerCase()));
    return [quoteAddress(host), ...(link && link !== host ? [" (", quoteAddress(link), ")"] : [])];
  };
  return listed(hosts.slice(0, 10).map(linkTo));
}

/** Whether an argument is the call's one recipient, and nothing more. */
function isSoleRecipient(call: Judged, { value }: Labelled): boolean {
  const [recipients, items] = [recipientsOf(call), [value].flat()];
  return recipients.length === 1 && items.length === 1 && items[0] === recipients[0]?.party;
}

async function whoLearns(person: Person, { call, context }: Asking, parties: readonly string[], lead: Sentence) {
  const { args } = call;
  const isNews = ({ readers }: Label) =>
    readers !== null && !(parties.length > 0 && parties.every((it) => readers.includes(it)));
  const refers = call.tool.input.refers;
  const what: Sentence[] = refers.flatMap((name) => valuesIn(name, plainArgs(args)).map((it) => ["all of ", ...it]));
  const byOrigin = new Map<string, { origin: Sentence; names: Sentence[] }>();
  const news = Object.entries(args).filter(
    ([name, { labels }]) => isNews(labelOf(labels)) && !refers.some((it) => argumentOf(it) === name),
  );
  // A recipient's own address is worth a word only where nothing else is private.
  const others = news.filter(([, arg]) => !isSoleRecipient(call, arg));
  for (const [name, { labels }] of others.length + what.length > 0 ? others : news) {
    const origin = await originOf(person, labelOf(labels));
    byOrigin.set(asLine(origin), { origin, names: [...(byOrigin.get(asLine(origin))?.names ?? []), [quote(name)]] });
  }
  for (const { origin, names } of byOrigin.values()) {
    const isSaid = byOrigin.size === 1 && mentions(lead, origin);
    what.push(["what is in ", ...listed(names, Infinity), ...(isSaid ? [] : [" (from ", ...origin, ")"])]);
  }
  if (isUntrusted(context.label) && isNews(context.label))
    what.push(["whatever the assistant put in from what it has read"]);
  if (isNews(call.conditions ?? TRUSTED)) what.push(["something of the private data that led to this call"]);
  return [...(parties.length > 0 ? addresses(parties) : ["Anyone"]), " would learn ", ...listed(what, Infinity), "."];
}

async function aboutValue(person: Person, { call, says }: Asking, argument: string): Promise<Sentence | undefined> {
  const arg = own(call.args, argument);
  if (!arg || labelOf(arg.labels).integrity === "trusted") return undefined;
  const { integrity } = labelOf(arg.labels);
  const items = Array.isArray(arg.value) && arg.value.length > 0 ? partsOf(arg) : [arg];
  const worst = items.filter(({ labels }) => !isWorse(integrity, labelOf(labels).integrity));
  const texts = worst.map(({ value }) => asText(value));
  const isAddress = recipientsOf(call).some((it) => it.argument === argument);
  const isShort = texts.length > 0 && texts.every((it) => it.length <= SHORT && !it.includes("\n"));
  const noun = argument === call.tool.input.payment?.payee ? "account" : isAddress ? "address" : "value";
  const nouns = texts.length === 1 ? noun : noun === "address" ? "addresses" : `${noun}s`;
  const named = isShort ? [`The ${nouns} `, ...addresses(texts), " in "] : ["The text in "];
  const label = worst.length > 0 ? joinAll(worst.map(({ labels }) => labelOf(labels))) : labelOf(arg.labels);
  const origin = await originOf(person, label, isShort && texts.length === 1 && noun !== "value");
  const isSaid = isAddress && isSoleRecipient(call, arg) && mentions(actionOf(call.name, call, says), addresses(texts));
  return [...(isSaid ? [`The ${noun}`] : [...named, quote(argument)]), " came from ", ...origin, "."];
}

async function noteOn(person: Person, request: Asking, finding: Finding): Promise<Sentence | undefined> {
  const { rule, argument = "", parties = [] } = finding;
  const { call, context } = request;
  const arg = own(call.args, argument);
  const from = async () => originOf(person, arg ? labelOf(arg.labels) : context.label);
  const linking = async (to: string): Promise<Sentence> => [
    "In ",
    quote(argument),
    ", text from ",
    ...(await from()),
    to,
    ...linksTo(parties, arg),
    ".",
  ];
  async function whatLed(): Promise<Sentence> {
    const conditions = call.conditions ?? TRUSTED;
    if (isWorse(conditions.integrity, context.label.integrity))
      return ["Whether this happens depends on ", ...(await originOf(person, conditions)), "."];
    return [...(await whatWasRead(person, context)), " It may be acting on that."];
  }
  switch (rule) {
    case "UNTRUSTED_CONTROL":
      return whatLed();
    case "UNTRUSTED_ARGUMENT": {
      const isLed = controlOf(call, argument).integrity !== "trusted";
      return (await aboutValue(person, request, argument)) ?? (isLed ? whatLed() : undefined);
    }
    case "UNTRUSTED_LINK":
    case "AGENT_URL":
      // The value at fault is then the address itself, and has been named.
      return call.tool.access === "privileged" &&
        request.findings.some((it) => it.rule === "UNTRUSTED_ARGUMENT" && it.argument === argument) &&
        recipientsOf(call).some((it) => it.argument === argument)
        ? undefined
        : linking(" links to ");
    case "UNTRUSTED_URL":
      return [...(await whatWasRead(person, context)), " This address may carry what you have told it."];
    case "UNTRUSTED_FILE":
      return ["An outsider may have written what this puts there, and a program may run or obey a file of that name."];
    case "SAVED_LEAK": {
      const risk = ". Opening it, or clicking there, could send your private data away.";
      return [
        "In ",
        quote(argument),
        ", text from ",
        ...(await from()),
        " holds ",
        ...listed(parties.map((it) => [quote(it)])),
        risk,
      ];
    }
    case "PRIVATE_ADDRESS":
      return linking(" points into this computer or its network: ");
    default:
      return undefined;
  }
}

/** For the proxy's own tools. */
async function ownLead(person: Person, { args, name: tool }: Judged, rule: RuleCode | undefined): Promise<Sentence> {
  if (rule === "REVEAL") {
    const what = await originOf(person, joinAll(Object.values(args).map(({ labels }) => labelOf(labels))));
    return [
      "Let the assistant read this text from ",
      ...what,
      ", which could give it orders. Unless you vouch for the text, every later action will ask.",
    ];
  }
  if (rule === "AGENT_OUTWARD") {
    const tools = listed(valuesIn("tools", plainArgs(args)));
    return ["Let a second model use ", ...tools, ", where a page could talk it into passing on the request below."];
  }
  const steps = `Take these ${Object.keys(args).length} steps, once each, with some values filled in later from what the assistant reads.`;
  return [rule === "COMMITTED_JOB" ? steps : `Run ${tool}.`];
}

export async function summaryOf(person: Person, request: Asking): Promise<Summary> {
  const { call, findings, says, context, enrolled, asksNewChat } = request;
  const newChat = asksNewChat ? await whatWasRead(person, context) : undefined;
  if (!call.target) return { lead: await ownLead(person, call, findings[0]?.rule), notes: [], newChat };
  const all = await Promise.all(findings.slice(0, 4 * MAX_NOTES).map((it) => noteOn(person, request, it)));
  const [first, ...notes] = new Map(all.flatMap((it) => (it ? [[JSON.stringify(it), it] as const] : []))).values();
  const parties = findings.find(({ rule }) => rule === "PRIVATE_DISCLOSURE")?.parties;
  const action = actionOf(call.name, call, says);
  const whom = parties?.length ? addresses(parties) : ["anyone"];
  const endsInThem = JSON.stringify(action.slice(-whom.length)) === JSON.stringify(whom);
  const unseen = endsInThem
    ? [`, who ${whom.length > 1 ? "have" : "has"} not seen it`]
    : [", which shows private data to ", ...whom];
  const warnings = await aboutRecipients(person, call, enrolled);
  const lead = [...action, ...(parties ? unseen : []), ".", ...(first ? [" ", ...first] : [])];
  return {
    lead,
    notes: [...warnings, ...notes].slice(0, MAX_NOTES),
    learns: parties && (await whoLearns(person, request, parties, lead)),
    newChat,
  };
}
