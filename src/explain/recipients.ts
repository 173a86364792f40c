// Whom calls have gone to, so that a question can say that a recipient is new or a near miss. It decides nothing.
import { distance } from "fastest-levenshtein";
import { LRUCache } from "lru-cache";
import { audienceOf } from "../core/rules/audience.ts";
import { controlOf } from "../core/rules/control.ts";
import type { Judged } from "../core/decision.ts";
import { own } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { isInsider } from "../core/text/party.ts";
import { labelOf } from "../core/value.ts";
import type { Listed } from "../store/backend.ts";
import { digestOf } from "../store/ids.ts";
import { oncePerList } from "../store/once-per-list.ts";
import type { Person } from "../store/types.ts";
import { listed, quoteAddress, type Sentence } from "./sentence.ts";

const MAX_RECIPIENTS = 50;
const MAX_LENGTH = 320;

/** Its spelling expires with the stored values. */
interface Known {
  readonly party?: string;
  readonly at: number;
}

/** Spares most calls a write. */
const noted = new LRUCache<string, true>({ max: 10_000, ttl: 3_600_000 });

const folded = (party: string): string => party.toLowerCase().replaceAll(" ", "");
const keyOf = (party: string): string => `recipient/${digestOf(folded(party))}`;

export function recipientsOf(call: Judged): { party: string; argument: string }[] {
  const members = audienceOf(call).flatMap(({ parties, text, from }) =>
    (parties ?? [text]).map((party) => ({ party, argument: from[0]?.argument ?? "" })),
  );
  const argument = call.tool.input.payment?.payee ?? "";
  const party = own(call.args, argument)?.value;
  if (typeof party !== "string") return members;
  if (!members.some((it) => it.argument === argument)) return [...members, { party, argument }];
  // An account is named as it was written, and as a standing rule has it.
  return members.map((it) => (it.argument === argument && it.party === party.toLowerCase() ? { party, argument } : it));
}

/** For a call that goes ahead. An outsider cannot make an address known by having it answered. */
export async function noteRecipients({ id, records }: Person, call: Judged, wasAsked: boolean): Promise<void> {
  if (call.tool.access !== "privileged") return;
  for (const { party, argument } of recipientsOf(call).slice(0, MAX_RECIPIENTS)) {
    const arg = own(call.args, argument);
    const isOwn = !isUntrusted(controlOf(call, argument)) && (!arg || labelOf(arg.labels).integrity === "trusted");
    if (party.length > MAX_LENGTH || !(wasAsked || isOwn || call.committed?.inside.includes(argument))) continue;
    const key = keyOf(party);
    if (noted.has(id + key) && (await records.get(key))) continue;
    // The call's answer has been spent by now, and a note must not cost it.
    await records.update<Known>(key, () => ({ party, at: Date.now() })).catch(() => {});
    noted.set(id + key, true);
  }
}

function isNear(a: string, b: string): boolean {
  const most = Math.min(2, Math.floor(b.length / 4));
  return a !== b && Math.abs(a.length - b.length) <= most && distance(a, b) <= most;
}

const hostOf = (party: string): string => party.slice(party.lastIndexOf("@") + 1).replace(/^(\*|www)\./, "");

const spellingsOf = (parties: readonly string[]) => ({
  parties: parties.map((party) => ({ party, plain: folded(party) })),
  hosts: [...new Set(parties.map((it) => hostOf(folded(it))))],
});

const earlierOnes = oncePerList((all: Listed<Known>) => spellingsOf(all.flatMap(({ value }) => value.party ?? [])));

function nearMiss(party: string, known: readonly ReturnType<typeof spellingsOf>[]): string | undefined {
  const [own, hosts] = [folded(party), known.flatMap((it) => it.hosts)];
  const whole = known.map(({ parties }) => parties.find(({ plain }) => isNear(own, plain))).find(Boolean);
  const host = hostOf(own);
  return whole?.party ?? (hosts.includes(host) ? undefined : hosts.find((it) => isNear(host, it)));
}

/** `enrolled` are the payees of the person's standing rules. */
export async function aboutRecipients(
  { records }: Person,
  call: Judged,
  enrolled: readonly string[],
): Promise<Sentence[]> {
  const parties = new Set(recipientsOf(call).map(({ party }) => party));
  const strangers = [...parties].filter((it) => !isInsider(it.toLowerCase(), call.insiders) && !enrolled.includes(it));
  if (strangers.length === 0) return [];
  const found = await Promise.all(strangers.map((party) => records.get(keyOf(party))));
  const news = strangers.filter((_party, at) => found[at] === undefined);
  if (news.length === 0) return [];
  const known = [spellingsOf([...call.insiders, ...enrolled]), earlierOnes(await records.list<Known>("recipient/"))];
  const notes = news.slice(0, MAX_RECIPIENTS).flatMap((party): Sentence[] => {
    const like = nearMiss(party, known);
    const careful = party.includes("@") && !like?.includes("@") ? "Careful: the domain of " : "Careful: ";
    return like
      ? [[careful, quoteAddress(party), " is nearly the same as ", quoteAddress(like), ", but differs."]]
      : [];
  });
  if (call.tool.access !== "privileged") return notes;
  if (call.tool.input.payment) return [...notes, ["You have not paid this account through the assistant before."]];
  // A channel or a document is no stranger.
  if (news.every((it) => /^[a-z-]+:(?!\/\/)/.test(it))) return notes;
  const names = listed(news.map((it) => [quoteAddress(it)]));
  return [
    ...notes,
    [...names, news.length > 1 ? " are" : " is", " new: no earlier call that you asked for or allowed went there."],
  ];
}
