import type { RuleCode } from "../../core/decision.ts";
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

export const RULE_TITLES: Record<RuleCode, string> = {
  UNTRUSTED_CONTROL: "an outsider may have led to this",
  UNTRUSTED_ARGUMENT: "an outsider may have chosen a value",
  PRIVATE_DISCLOSURE: "shows private data to an outsider",
  UNTRUSTED_LINK: "holds an outsider's link",
  PRIVATE_ADDRESS: "points into your own network",
  AGENT_URL: "a sub-agent wrote the address",
  UNTRUSTED_URL: "the address may carry data away",
  UNTRUSTED_FILE: "a program may run this file",
  SAVED_LEAK: "saved text could send data away",
  CLIENT_SETTINGS: "changes your client's settings",
  RUNS_MARKED: "may run an outsider's text",
  REVEAL: "lets the assistant read hidden text",
  AGENT_OUTWARD: "lets a sub-agent reach outside",
  COMMITTED_JOB: "a job with steps that would ask",
  AGENT_PRIVILEGED: "a sub-agent tried to act",
  DENIED_BY_LABEL: "its label forbids it",
  REVEAL_OFF: "your config keeps it hidden",
  GATE_ERROR: "could not be judged",
};

/** Any other code reads as its own words: "upstream down". */
export const inWords = (code: string): string =>
  own<string>(RULE_TITLES, code) ?? code.toLowerCase().replaceAll("_", " ");

/** Every word of a row that does not come from the log. */
export const OWN_WORDS = [
  "stored asked tokens in out shown to you ms",
  ...Object.values({ ...ACTORS, ...ANSWERS, ...RULE_TITLES }),
].join(" ");

export const TIME_FORMATS = {
  today: { timeStyle: "short" },
  earlier: { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" },
} as const;

export const duration = (ms: number): string => (ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`);

export const labelText = ({ integrity, confidentiality }: LoggedLabel): string => `${integrity}, ${confidentiality}`;

/** What is notable about an entry besides its tool and outcome, in one line. `say` writes its codes. */
export function describeEntry(entry: Logged, say = inWords): string {
  const { event, caller, code, findings = [], result, handle, tokens } = entry;
  const rules = findings.map(({ rule, argument }) => say(rule) + (argument === undefined ? "" : ` (${argument})`));
  return [
    ...rules,
    findings.some(({ rule }) => rule === code) ? undefined : code && (own(ANSWERS, code) ?? say(code)),
    tokens && `${tokens.model}: ${tokens.input} tokens in, ${tokens.output} out`,
    event === "model" || event === "flag" ? undefined : ACTORS[caller],
    event === "answer" ? "shown to you" : undefined,
    result && labelText(result),
    event === "value" ? handle : undefined,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** An entry for the terminal, with its codes as the log has them. Swedish dates read as ISO 8601, in local time. */
export function entryLine(entry: Logged): string {
  const { time, id, tool, ms } = entry;
  const notes = [describeEntry(entry, String), ms !== undefined && `${Math.ceil(ms)} ms`].filter(Boolean).join(" · ");
  const columns = [new Date(time).toLocaleString("sv"), id, outcomeOf(entry).padEnd(7), tool.padEnd(20), notes];
  return visible(columns.join("  ").trimEnd());
}
