// A question as it is put to the person: what would happen, the evidence, and then the arguments.
import type { Finding } from "../core/decision.ts";
import { asText, isList, isObject, mapValues, own, writeJson, type Json } from "../core/json/json.ts";
import { isPrivate, type Label } from "../core/label.ts";
import { tableOf } from "./outline.ts";
import { reasonFor } from "./rule-words.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import { inert, visibleAddress } from "../core/text/visible.ts";
import type { Approval, Notice, Person } from "../store/types.ts";
import { answersTo } from "./answers.ts";
import { callsOf, detailOf, isReveal, stored, type Detail } from "./detail.ts";
import { outsiderWarning, originOf, sourcesAt, toolsIn, type Source } from "./sources.ts";
import { asLine, listed, quoteAddress, type Sentence } from "./sentence.ts";
import type { Summary } from "./summary.ts";

export { detailOf };

const quoted = (parties: readonly string[] = []): string => parties.map((it) => `"${visibleAddress(it)}"`).join(", ");

/** A label in words. It names only tools, so it holds no hidden text. */
export function provenance(label: Label): string {
  if (label.integrity === "trusted" && label.sources.length === 0) return "written by the assistant";
  const integrity = { trusted: "trusted", constrained: "possibly picked by an outsider", untrusted: "UNTRUSTED" };
  const from = label.sources.length > 0 ? `, from ${toolsIn(label)}` : "";
  return `${integrity[label.integrity]}${isPrivate(label) ? ", private" : ""}${from}`;
}

const WHOSE = { trusted: [], constrained: ["someone else may have picked this"], untrusted: ["someone else's text"] };

/** Whose each argument is, and where it came from. */
async function originsOf(person: Person, { args }: Detail, summary: Summary) {
  const traced = new Map(summary.origins);
  async function whose(name: string, label: Label): Promise<Sentence> {
    const isOwn = label.integrity === "trusted" && label.sources.length === 0;
    const origin = traced.get(name);
    if (isOwn) return origin ? ["copied from ", ...origin] : ["written by the assistant"];
    const words = [...WHOSE[label.integrity], ...(isPrivate(label) ? ["private"] : []), "from "];

    return [words.join("; "), ...(origin ?? (await originOf(person, label)))];
  }
  const all = Object.entries(args).map(
    async ([name, { labels }]) => [name, await whose(name, labelOf(labels))] as const,
  );
  return new Map(await Promise.all(all));
}

export const readable = (value: Json): string => (typeof value === "string" ? asText(value) : writeJson(value, 2));

/** INVARIANT: every line of a value has the bar before it, so none can pass for the proxy's own words. */
const barred = (text: string): string => `│ ${inert(text).replaceAll("\n", "\n│ ")}`;

/** Where a look-alike letter must show. A text of several lines is no address, and keeps its lines. */
function spelledOut(value: Json): Json {
  if (typeof value === "string") return asText(value).trim().includes("\n") ? value : visibleAddress(asText(value));
  return isList(value) ? value.map(spelledOut) : isObject(value) ? mapValues(value, spelledOut) : value;
}

/** Records that hold only text and numbers are drawn as a table. Anything else is shown exactly, as JSON. */
function laidOut(value: Json): string {
  const isCell = (it: Json) => typeof it !== "object" && String(it).trim() !== "";
  const isFlat = isList(value) && value.every((it) => isObject(it) && Object.values(it).every(isCell));
  return (isFlat ? tableOf(value, 0) : undefined) ?? readable(value);
}

function argumentText(approval: Approval, name: string, { value }: Labelled, origin: Sentence = []): string {
  const shown = approval.audience.includes(name) ? spelledOut(value) : value;
  const isAddresses = shown !== value && isList(shown) && shown.every((it) => typeof it === "string");
  const text = isAddresses ? shown.map(readable).join(", ") : isReveal(approval) ? readable(value) : laidOut(shown);
  const shownName = /^[\w.-]+$/.test(name) ? name : inert(visibleAddress(JSON.stringify(name)));
  return `${shownName} (${asLine(origin)}):\n${barred(text)}`;
}

/** Bad control makes the planner's own arguments bad too, which is not worth a sentence each. */
function worthTelling({ findings }: Approval, { args, parties }: Detail) {
  const isControl = findings.some(({ rule }) => rule === "UNTRUSTED_CONTROL");
  const isImplied = ({ rule, argument = "" }: Finding) => {
    const arg = own(args, argument);
    return (
      isControl && rule === "UNTRUSTED_ARGUMENT" && arg !== undefined && labelOf(arg.labels).integrity === "trusted"
    );
  };
  return findings.map((it, index) => ({ ...it, parties: parties[index] ?? [] })).filter((it) => !isImplied(it));
}

const WILL_TRUST = "If you allow it here, with all of it in view, your assistant will trust this text from now on.";

async function oneCall(person: Person, approval: Approval) {
  const detail = await detailOf(person, approval);
  const findings = worthTelling(approval, detail);
  const about: Summary = detail.summary ?? { lead: [`Run ${approval.tool}.`], notes: [] };
  // A batch never endorses.
  const endorses = detail.offer.endorses === true && approval.number === undefined && !approval.calls;
  const summary = endorses ? { ...about, notes: [...about.notes, [WILL_TRUST]] } : about;
  const told = [...summary.notes, ...(summary.learns ? [summary.learns] : [])];
  // A lead that says why has more than one sentence.
  const isBare = told.length === 0 && summary.lead.at(-1) === "." && !summary.lead.includes(" ");
  const why = isBare || !detail.summary ? findings.map((it) => [reasonFor(it, quoted(it.parties))]) : [];
  const notes = [...told, ...why].map((it) => `- ${asLine(it)}`);
  const origins = await originsOf(person, detail, summary);
  const args = Object.entries(detail.args).map(([name, arg]) => argumentText(approval, name, arg, origins.get(name)));
  return {
    endorses,
    summary,
    origins,
    text: [[asLine(summary.lead), ...notes].join("\n"), ...args].join("\n\n"),
    reasons: findings.map((it) => ({
      ...it,
      text: reasonFor(it, it.parties.length > 0 && it.rule !== "PRIVATE_ADDRESS" ? "an outsider" : ""),
    })),
    args: detail.args,
  };
}

function leadOfBatch(calls: readonly (Pick<Approval, "tool"> & { readonly reasons: readonly Finding[] })[]): Sentence {
  const findings = calls.flatMap((it) => it.reasons);
  const disclosures = findings.filter(({ rule }) => rule === "PRIVATE_DISCLOSURE");
  const parties = listed([...new Set(disclosures.flatMap((it) => it.parties ?? []))].map((it) => [quoteAddress(it)]));
  return [
    `Make these ${calls.length} calls to `,
    ...listed([...new Set(calls.map(({ tool }) => tool))].map((it) => [it])),
    ...(disclosures.length > 0
      ? [", which show private data to ", ...(parties.length > 0 ? parties : ["anyone"])]
      : []),
    disclosures.length < findings.length ? ". Someone else's text had a say in them." : ".",
  ];
}

/** What the person can vouch for and confirm, each once for all of a batch. */
async function offeredBy(person: Person, approval: Approval) {
  const all = await Promise.all(callsOf(approval).map(async (it) => (await detailOf(person, it)).offer));
  const ids = isReveal(approval) ? [] : all.flatMap((it) => it.sources);
  const values = [...new Map(all.flatMap((it) => it.values).map((it) => [it.key, it])).values()];
  return {
    payment: all[0]?.payment,
    sources: (await sourcesAt(person, ids)).filter((it): it is Source & { text: string } => it.text !== undefined),
    values: values.map((it) => ({
      ...it,
      title: asLine([
        quoteAddress(asText(it.value)),
        " is right as ",
        quoteAddress(it.argument),
        ": do not ask about it again in this chat",
      ]),
    })),
  };
}

export const sourceText = ({ name, text }: Source & { text: string }): string =>
  `In full, ${asLine(name)}. Someone else wrote it:\n${barred(text)}`;

const NEW_CHAT =
  "Say that it is new only if you have started it since: an order hidden in that text would look the same.";

/** A question, with its `text` for a form or a terminal. It holds hidden text. */
export async function questionFor(person: Person, approval: Approval) {
  const calls = await Promise.all(
    (approval.calls ?? []).map(async (it) => ({
      ...(await oneCall(person, it)),
      tool: it.tool,
      number: it.number ?? 0,
    })),
  );
  const first = calls[0] ?? (await oneCall(person, approval));
  const newChat = approval.choices[0] === "new_chat" ? first.summary.newChat : undefined;
  const summary: Summary = { ...(calls.length > 0 ? { lead: leadOfBatch(calls), notes: [] } : first.summary), newChat };
  const body = [
    ...(newChat ? [`Is this a new chat? ${asLine(newChat)} ${NEW_CHAT}`] : []),
    ...(calls.length > 0 ? [asLine(summary.lead), ...calls.map((it) => `${it.number}. ${it.text}`)] : [first.text]),
  ];
  const textWith = (more: readonly string[]) => [...body, ...more].join("\n\n");
  return {
    ...first,
    ...(await offeredBy(person, approval)),
    summary,
    text: textWith([]),
    textWith,
    ...(await answersTo(person, approval)),
    calls,
  };
}

/** A notice as plain text, for a form or a terminal. It holds hidden text. */
export async function noticeText(person: Person, notice: Notice): Promise<string> {
  const { value, labels } = await stored(person, notice.value);
  const label = labelOf(labels);
  return outsiderWarning(label) + inert(readable(value));
}
