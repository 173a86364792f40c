import { own } from "../../core/json/json.ts";
import { visible } from "../../core/text/visible.ts";
import type { LoggedLabel } from "../../monitor/types.ts";
import type { Choice } from "../../store/types.ts";
import type { Logged } from "./read.ts";

export const outcomeOf = ({ event, outcome }: Logged): string =>
  event === "value" ? "stored" : outcome === "pending" ? "asked" : outcome;

const ACTORS = { planner: undefined, agent: "by a sub-agent", plan: "by a plan", person: "by you" };

const ANSWERS: Record<Choice, string> = {
  allow: "allowed",
  deny: "denied",
  trust: "vouched for",
  vouch: "source vouched for",
  draft: "draft started",
  confirm: "value confirmed",
  site: "site allowed",
  grant: "granted",
  add_insider: "insider added",
  trust_source: "source trusted",
  standing_rule: "standing rule made",
  new_chat: "context reset",
};

/** Every word of a row that does not come from the log. */
export const OWN_WORDS = [
  "stored asked tokens in out shown to you ms",
  ...Object.values({ ...ACTORS, ...ANSWERS }),
].join(" ");

export const TIME_FORMATS = {
  today: { timeStyle: "short" },
  earlier: { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
} as const;

export const duration = (ms: number): string => (ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export const labelText = ({ integrity, confidentiality }: LoggedLabel): string => `${integrity}, ${confidentiality}`;

/** What is notable about an entry besides its tool and outcome, in one line. */
export function describeEntry({ event, caller, code, findings = [], result, handle, tokens }: Logged): string {
  const rules = findings.map(({ rule, argument }) => (argument === undefined ? rule : `${rule} (${argument})`));
  return [
    ...rules,
    findings.some(({ rule }) => rule === code) ? undefined : code && (own(ANSWERS, code) ?? code),
    tokens && `${tokens.model}: ${tokens.input} tokens in, ${tokens.output} out`,
    event === "model" || event === "flag" ? undefined : ACTORS[caller],
    event === "answer" ? "shown to you" : undefined,
    result && labelText(result),
    event === "value" ? handle : undefined,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** An entry for the terminal. Swedish dates read as ISO 8601, in local time. */
export function entryLine(entry: Logged): string {
  const { time, id, tool, ms } = entry;
  const notes = [describeEntry(entry), ms !== undefined && `${Math.ceil(ms)} ms`].filter(Boolean).join(" · ");
  const columns = [new Date(time).toLocaleString("sv"), id, outcomeOf(entry).padEnd(7), tool.padEnd(20), notes];
  return visible(columns.join("  ").trimEnd());
}
