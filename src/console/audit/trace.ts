import type { LoggedLabel } from "../../monitor/types.ts";
import { newestFirst, type Logged } from "./read.ts";

/** One run, with what it drew on. Both are oldest first. */
export interface Trace {
  /** The run's entries, with the person's answers to it and the attempts that those answers let through. */
  readonly own: readonly Logged[];
  /** The entries of the earlier calls that its labels name. */
  readonly earlier: readonly Logged[];
}

/** Four times a full `each`. Past it, the oldest entries are left out. */
const MAX_ENTRIES = 4000;
const ID = /^[\w.:-]{1,200}$/;

export const callsIn = (labels: readonly (LoggedLabel | undefined)[]): string[] =>
  labels.flatMap((label) => label?.sources ?? []).map((source) => source.slice(source.indexOf("#") + 1));

/**
 * The calls that an entry came from: those behind its arguments and its result. What its caller had read counts only
 * for a sub-agent, whose words are made of that, and where the gate asked about it.
 */
export function inputsOf({ args = {}, result, context, caller, findings = [] }: Logged): string[] {
  const counts = context?.integrity === "untrusted" && (caller === "agent" || findings.length > 0);
  return callsIn([...Object.values(args), result, counts ? context : undefined]);
}

type Field = "id" | "run" | "permit" | "handle";

/** The entries that have one of these ids in one of these fields. An undefined person stands for anyone. */
async function search(home: string, person: string | undefined, ids: Iterable<string | undefined>, fields: Field[]) {
  const wanted = new Set([...ids].filter((id): id is string => id !== undefined && ID.test(id)));
  const found: Logged[] = [];
  if (wanted.size === 0) return found;
  // A dot in an id matches more than it should, which a sieve may.
  const mention = new RegExp(`"(?:${[...wanted].join("|")})"`);
  for await (const entry of newestFirst(home, (text) => mention.test(text))) {
    const isTheirs = person === undefined || entry.person === person;
    if (isTheirs && fields.some((field) => wanted.has(entry[field] ?? "")) && found.push(entry) >= MAX_ENTRIES) break;
  }
  return found.reverse();
}

/** `id` names a call, a run, an approval, a grant or a handle. Undefined if the log does not mention it. */
export async function traceOf(home: string, person: string | undefined, id: string): Promise<Trace | undefined> {
  const named = await search(home, person, [id], ["id", "run", "permit", "handle"]);
  const anchor = named.find(({ event }) => event !== "person") ?? named[0];
  if (!anchor) return undefined;
  const run = anchor.run === id ? named : await search(home, anchor.person, [anchor.run], ["run"]);

  const permits = new Set(run.map(({ permit }) => permit));
  const sources = new Set(run.flatMap(inputsOf));
  const related = await search(home, anchor.person, [...permits, ...sources], ["id", "run", "permit"]);
  const others = related.filter((entry) => entry.run !== anchor.run);
  // A grant is a permit too, but the other calls that it covered are not part of this run.
  const approvals = new Set(
    [...run, ...others].flatMap(({ outcome, permit }) => (outcome === "pending" ? [permit] : [])),
  );
  const isAttempt = ({ permit }: Logged) => permit !== undefined && permits.has(permit) && approvals.has(permit);
  return {
    own: [...run, ...others.filter(isAttempt)].sort((a, b) => a.time - b.time),
    earlier: others.filter(
      (entry) => !isAttempt(entry) && (sources.has(entry.id) || (entry.event === "value" && sources.has(entry.run))),
    ),
  };
}

/** The entries of one call, oldest first. */
export const entriesOf = (home: string, person: string, id: string) => search(home, person, [id], ["id"]);

/** The person's answers to these questions. */
export const answersTo = async (home: string, person: string, ids: readonly string[]): Promise<Logged[]> =>
  (await search(home, person, ids, ["permit"])).filter(({ event }) => event === "person");
