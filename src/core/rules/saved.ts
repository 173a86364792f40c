// Saved text can leak. Whoever opens a note or a draft loads its images and may click its links, so a writer who knew
// private data could put that data in an address. docs/reference/rules.md has the argument.
import { mayJoin } from "../amended.ts";
import type { Fault, Judged } from "../decision.ts";
import { own } from "../json/json.ts";
import { flowsTo, isPrivate, isUntrusted, join, joinAll, TRUSTED, withIntegrity, type Label } from "../label.ts";
import { embedsIn, formulasIn, isTableFile } from "../text/active.ts";
import { newLinksIn, standingIn } from "../text/new-links.ts";
import { isInsider } from "../text/party.ts";
import { isOutward } from "../tool-label.ts";
import { isAsItCame, labelOf, type Labelled, type Span } from "../value.ts";
import { controlOf } from "./control.ts";
import { textsIn } from "./untrusted-text.ts";

const MAX_SHOWN = 50;

/** Whether an outsider may have written it while private data was at hand. */
export const mayCarrySecret = (label: Label): boolean => isUntrusted(label) && isPrivate(label);

/** The stretches that the planner filled in, if they account for all of the text's label. The rest is the planner's own. */
function spansOf({ labels: { label, spans } }: Labelled): readonly Span[] | undefined {
  const ofSpans = withIntegrity(joinAll(spans?.map((it) => it.label) ?? []), "untrusted");
  return spans && flowsTo(label, { ...ofSpans, doubts: undefined }) ? spans : undefined;
}

/** One upstream value with nothing private or untrusted around it. Beside a second one, an open tag could take that in. */
function isUnchanged(item: Labelled): boolean {
  const [only, ...others] = spansOf(item)?.filter(({ label }) => isUntrusted(label) || isPrivate(label)) ?? [];
  return isAsItCame(item.labels) || (only?.isUnchanged === true && others.length === 0);
}

/** The links in the planner's own words, and in each stretch whose writer could not add a secret to it. */
function linksBesideSecrets(text: string, spans: readonly Span[]): Set<string> {
  const stretches = spans.flatMap((span, at) => [
    text.slice(spans[at - 1]?.to ?? 0, span.from),
    span.isUnchanged || !mayCarrySecret(span.label) ? text.slice(span.from, span.to) : "",
  ]);
  return new Set([...stretches, text.slice(spans.at(-1)?.to)].flatMap((stretch) => [...standingIn(stretch)]));
}

/** A trusted planner's own knowledge is not the outsider's. What it told a sub-agent is in that answer's label. */
const writerOf = (call: Judged, { labels }: Labelled, control: Label): Label =>
  join(labelOf(labels), isUntrusted(control) ? control : (call.conditions ?? TRUSTED));

const strangers = (call: Judged, hosts: readonly string[], writer: Label): string[] =>
  hosts.filter((host) => !isInsider(host, call.insiders) && !call.isKnownAt(host, writer));

function leaksIn(call: Judged, item: Labelled<string>, control: Label, isTable: boolean): string[] {
  const { value: text } = item;
  const isRevealed = isUntrusted(control);
  const writer = writerOf(call, item, control);
  if (!mayCarrySecret(writer) || (!isRevealed && isUnchanged(item))) return [];
  const formulas = formulasIn(text, isTable);
  // UNTRUSTED_LINK judges every address that an outward tool is given, but a formula can build its own.
  if (isOutward(call.tool)) return formulas;
  const spans = isRevealed ? undefined : spansOf(item);
  const beside = spans && linksBesideSecrets(text, spans);
  const links = newLinksIn(text, (link) => beside?.has(link) === true || call.isPublicLink(link));
  return [...embedsIn(text), ...formulas, ...strangers(call, links, writer)];
}

/** What an edit forms with the file's own text, or with another edit. Undefined if that cannot be worked out. */
function leaksFormed(call: Judged, argument: string, writer: Label): string[] | undefined {
  const joining = call.amendments?.filter((it) => it.argument === argument && mayJoin(it.mark, writer)) ?? [];
  const all = joining.map(
    ({ mark, formed }) => formed && [...formed.loads, ...strangers(call, formed.hosts, join(mark, writer))],
  );
  return all.every((it) => it !== undefined) ? all.flat() : undefined;
}

/** The arguments that would save such text. One that accepts no untrusted text asks already. */
export function savedLeaks(call: Judged): Fault[] {
  const { access, input } = call.tool;
  if (access === "bounded" || !call.target) return [];
  const isTable = Object.values(call.args).some(({ value }) => typeof value === "string" && isTableFile(value));
  return Object.entries(call.args).flatMap(([argument, arg]) => {
    if ((own(input.args, argument) ?? input.integrity) !== "untrusted") return [];
    const control = controlOf(call, argument);
    if (call.committed?.inside.includes(argument)) return [];
    const texts = mayCarrySecret(join(labelOf(arg.labels), control)) ? textsIn(arg) : [];
    const formed = leaksFormed(call, argument, writerOf(call, arg, control));
    const parties = [...texts.flatMap((item) => leaksIn(call, item, control, isTable)), ...(formed ?? [])];
    return parties.length > 0 || !formed ? [{ argument, parties: [...new Set(parties)].slice(0, MAX_SHOWN) }] : [];
  });
}
