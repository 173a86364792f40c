// How a question starts: what would happen, the evidence for its values, and what is unusual. It holds hidden text.
import type { Finding, Judged, RuleCode } from "../core/decision.ts";
import { asText, own, stringsIn } from "../core/json/json.ts";
import { argumentOf, valuesAt } from "../core/json/template.ts";
import { isAmong, isUntrusted, isWorse, joinAll, TRUSTED, type Label } from "../core/label.ts";
import { controlOf } from "../core/rules/control.ts";
import { labelOf, plainArgs, type Labelled } from "../core/value.ts";
import type { Read } from "../store/recent-reads.ts";
import type { Context, Person } from "../store/types.ts";
import { actionsOf, valueInWords, type Action } from "./action.ts";
import { evidenceFor, valuesOf, type Evidence, type Value } from "./evidence.ts";
import { aboutRecipients, recipientsOf } from "./recipients.ts";
import { reasonFor } from "./rule-words.ts";
import { asLine, distinct, listed, quote, quoteAddress, type Sentence } from "./sentence.ts";
import { originOf } from "./sources.ts";
import { changesOf, linksAmong, siteOf, subjectsOf, type Subject } from "./subjects.ts";

const MAX_REASONS = 8;
/** In characters, so that the evidence does not push a question out of a form. */
const MAX_EVIDENCE = 1800;

/** A call that asks. */
export interface Asking extends Pick<Action, "call" | "says" | "wording"> {
  readonly findings: readonly Finding[];
  readonly context: Context;
  /** What the chat has read lately, newest first. */
  readonly reads: readonly Read[];
  /** The payees of the standing rules. */
  readonly enrolled: readonly string[];
  readonly asksNewChat: boolean;
}

export interface Summary {
  readonly lead: Sentence;
  readonly notes: readonly Sentence[];
  /** Who would learn what. */
  readonly learns?: Sentence | undefined;
  /** Where each argument came from that its label alone cannot trace, such as a number that the planner copied. */
  readonly origins?: readonly (readonly [argument: string, origin: Sentence])[];
  /** What the assistant has read and when, where the question asks first whether this is a new chat. */
  readonly newChat?: Sentence | undefined;
}

/** A call that asks, with what has been found out about it. */
interface Studied extends Asking {
  readonly person: Person;
  readonly subjects: readonly Subject[];
  readonly evidence: Evidence;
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
  const saw = isUntrusted(label) ? "read text from" : "looked something up in";
  return [first ? `On ${timeOf(first.at)}, the` : "The", ` assistant ${saw} `, ...what, ...more, "."];
}

/** The link in an argument that has this host. */
const linkTo = (host: string, arg: Labelled | undefined): string | undefined =>
  stringsIn(arg?.value ?? null)
    .flatMap((it) => it.split(/[\s<>"'()]+/))
    .find((it) => it.toLowerCase().includes(host.toLowerCase()));

/** The links at fault in a longer text are values to be traced too. */
function linksAtFault({ call, findings }: Asking): Value[] {
  return findings.flatMap(({ rule, argument = "", parties = [] }) => {
    const arg = rule === "UNTRUSTED_LINK" || rule === "AGENT_URL" ? own(call.args, argument) : undefined;
    const links = parties.slice(0, 3).flatMap((host) => linkTo(host, arg)?.replace(/[.,;:!?]$/, "") ?? []);
    return links.flatMap((value) => (arg ? [{ argument, key: argument, value, label: labelOf(arg.labels) }] : []));
  });
}

/** Nothing where a party would learn only its own address, or a payee only the amount. */
function whoLearns({ call, context, subjects }: Studied, parties: readonly string[]): Sentence | undefined {
  const { refers, payment } = call.tool.input;
  const isNews = ({ readers }: Label) =>
    readers !== null && !(parties.length > 0 && parties.every((it) => readers.includes(it)));
  const recipients = recipientsOf(call);
  const [only] = recipients.length === 1 && call.tool.access === "privileged" ? recipients : [];
  const isTheirOwn = (name: string, { value }: Labelled) =>
    name === payment?.amount ||
    (name === only?.argument &&
      (/^[a-z-]+:[^.]*$/.test(only.party) || stringsIn(value).join().toLowerCase() === only.party.toLowerCase()));
  const what = refers
    .flatMap((name) => valuesAt(name, plainArgs(call.args)))
    .map((it): Sentence => [typeof it === "object" ? "all that goes with " : "all of ", ...valueInWords(it, subjects)]);
  const names = Object.entries(call.args)
    .filter(([name, arg]) => isNews(labelOf(arg.labels)) && !isTheirOwn(name, arg))
    .filter(([name]) => !refers.some((it) => argumentOf(it) === name))
    .map(([name]) => [quote(name)]);
  if (names.length > 0) what.push(["what is in ", ...listed(names, Infinity)]);
  if (isUntrusted(context.label) && isNews(context.label))
    what.push(["whatever the assistant put in from what it has read"]);
  if (isNews(call.conditions ?? TRUSTED)) what.push(["something of the private data that led to this call"]);
  if (what.length === 0) return undefined;
  return [...(parties.length > 0 ? addresses(parties) : ["Anyone"]), " would learn ", ...listed(what, Infinity), "."];
}

/** Once evidence has shown what was looked up, to say so again helps nobody. */
async function whatLed({ person, call, context, evidence, subjects }: Studied): Promise<Sentence | undefined> {
  const conditions = call.conditions ?? TRUSTED;
  if (isWorse(conditions.integrity, context.label.integrity))
    return ["Whether this happens depends on ", ...(await originOf(person, conditions)), "."];
  const isShown = !isUntrusted(context.label) && evidence.notes.length + subjects.length > 0;
  return isShown ? undefined : whatWasRead(person, context);
}

async function noteOn(studied: Studied, finding: Finding): Promise<Sentence | undefined> {
  const { rule, argument = "", parties = [] } = finding;
  const { person, call, context, findings, evidence } = studied;
  const arg = own(call.args, argument);
  const label = arg ? labelOf(arg.labels) : context.label;
  const textIn = async (): Promise<Sentence> => [
    "In ",
    quote(argument),
    ", text from ",
    ...(await originOf(person, label)),
  ];
  const links = () =>
    listed(
      parties.slice(0, 10).map((host) => {
        const link = linkTo(host, arg);
        return [quoteAddress(host), ...(link && link !== host ? [" (", quoteAddress(link), ")"] : [])];
      }),
    );
  switch (rule) {
    case "PRIVATE_DISCLOSURE":
      return undefined;
    case "UNTRUSTED_CONTROL":
      return whatLed(studied);
    case "UNTRUSTED_ARGUMENT":
      if (arg && label.integrity !== "trusted") {
        if (evidence.origins.has(argument)) return undefined;
        return ["What is in ", quote(argument), " came from ", ...(await originOf(person, label)), "."];
      }
      return controlOf(call, argument).integrity === "trusted" ? undefined : whatLed(studied);
    case "UNTRUSTED_LINK":
    case "AGENT_URL":
      // The value at fault is then the address itself, and has been named.
      return call.tool.access === "privileged" &&
        findings.some((it) => it.rule === "UNTRUSTED_ARGUMENT" && it.argument === argument) &&
        recipientsOf(call).some((it) => it.argument === argument)
        ? undefined
        : [...(await textIn()), " links to ", ...links(), "."];
    case "UNTRUSTED_URL":
      return [...(await whatWasRead(person, context)), " This address may carry what you have told it."];
    case "UNTRUSTED_FILE":
      return ["An outsider may have written what this puts there, and a program may run or obey a file of that name."];
    case "SAVED_LEAK": {
      const risk = ". Opening it, or clicking there, could send your private data away.";
      if (parties.length === 0) return ["This edit could join private data to an address in the file", risk];
      return ["What this saves would hold ", ...listed(parties.map((it) => [quote(it)])), risk];
    }
    case "PRIVATE_ADDRESS":
      return [...(await textIn()), " points into this computer or its network: ", ...links(), "."];
    default:
      return [reasonFor(finding, "an outsider")];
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
    const tools = listed(valuesAt("tools", plainArgs(args)).map((it) => valueInWords(it, [])));
    return ["Let a second model use ", ...tools, ", where a page could talk it into passing on the request below."];
  }
  const { length } = Object.keys(args);
  const steps = length === 1 ? "this step once" : `these ${length} steps, once each`;
  const job = `Take ${steps}, with some values filled in later from what the assistant reads.`;
  return [rule === "COMMITTED_JOB" ? job : `Run ${tool}.`];
}

/** A value whose record is shown needs no quote as well. */
function evidenceOf(person: Person, request: Asking, subjects: readonly Subject[]): Promise<Evidence> {
  const { call, findings, reads } = request;
  const { payment } = call.tool.input;
  const decisive = new Set([
    ...findings.flatMap(({ rule, argument }) => (rule === "PRIVATE_DISCLOSURE" ? [] : (argument ?? []))),
    ...recipientsOf(call).map(({ argument }) => argument),
    ...(payment ? [payment.amount] : []),
  ]);
  const values = [...Object.entries(call.args).flatMap(([name, arg]) => valuesOf(name, arg)), ...linksAtFault(request)];
  const left = values.filter(
    (it) => it.argument === payment?.payee || !subjects.some(({ id }) => id === String(it.value)),
  );
  return evidenceFor({ person, call, reads, decisive, values: left });
}

function withinRoom(notes: readonly Sentence[]): Sentence[] {
  let room = MAX_EVIDENCE;
  const kept = notes.filter((it) => (room -= asLine(it).length) >= 0);
  return kept.length < notes.length ? [...kept, [`${notes.length - kept.length} more such lines are left out.`]] : kept;
}

export async function summaryOf(person: Person, request: Asking): Promise<Summary> {
  const { call, findings, context, enrolled, asksNewChat, wording } = request;
  const newChat = asksNewChat ? await whatWasRead(person, context) : undefined;
  if (!call.target) return { lead: await ownLead(person, call, findings[0]?.rule), notes: [], newChat };
  const [server, tool = call.name] = call.target;
  const onServer = {
    tool,
    args: plainArgs(call.args),
    reads: request.reads.filter((it) => it.call?.server === server),
  };
  const subjects = subjectsOf(onServer);
  const evidence = await evidenceOf(person, request, subjects);
  const studied = { ...request, person, subjects, evidence };

  const reasons = await Promise.all(findings.slice(0, 4 * MAX_REASONS).map((it) => noteOn(studied, it)));
  const [first, ...others] = distinct(reasons).slice(0, MAX_REASONS);
  const parties = findings.find(({ rule }) => rule === "PRIVATE_DISCLOSURE")?.parties;
  const learns = parties && whoLearns(studied, parties);
  const [action, ...more] = actionsOf(studied);
  const site = siteOf(onServer);
  const lead = [
    ...action,
    ...(site ? [", on the site ", quoteAddress(site)] : []),
    ".",
    ...[...more.map((it) => [...it, "."]), ...(first ? [first] : [])].flatMap((it) => [" ", ...it]),
  ];
  const shown = [
    ...subjects.map(({ note }) => note),
    ...changesOf(onServer, subjects),
    ...(wording?.isLocal ? linksAmong(onServer.args) : []),
    ...evidence.notes,
  ];
  const originOfId = ([name, { value }]: [string, Labelled]) =>
    subjects.filter(({ id }) => id === asText(value)).map(({ source }) => [name, source.name] as const);
  return {
    lead,
    notes: distinct([...(await aboutRecipients(person, call, enrolled)), ...withinRoom(shown), ...others]),
    learns,
    origins: [...evidence.origins, ...Object.entries(call.args).flatMap(originOfId)],
    newChat,
  };
}
