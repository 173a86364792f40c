// The tables of docs/reference/rules.md.
import { RULES } from "../../src/core/rules/rules.ts";
import { code, requireSame, table, type Meanings } from "./table.ts";

const WHEN: Meanings = {
  UNTRUSTED_CONTROL:
    "A tool has effects, and the context is untrusted or worse than the tool's `input.integrity`. For example: any send after a reveal, or a payment after the planner has seen an outsider's number.",
  UNTRUSTED_ARGUMENT:
    "An argument, joined with the context, is worse than the label accepts. For example: a recipient that a sub-agent read in a mail. An insider's bare address, and an unchanged value from `input.picks`, count as constrained.",
  PRIVATE_DISCLOSURE:
    "An outward call holds private data, and some recipient is neither an insider nor a reader of all of it. For example: one customer's mail is forwarded to another.",
  UNTRUSTED_LINK:
    "Untrusted text that is sent out holds a [link](#what-counts-as-a-link) to a host that is not an insider. One value that is forwarded exactly as a server gave it is exempt, unless a sub-agent wrote it.",
  PRIVATE_ADDRESS:
    "An untrusted URL names a file, this machine or a private network, such as `http://printer`, or its host does not parse. Names are not looked up.",
  AGENT_URL:
    "The planner passes on an outside URL that a sub-agent wrote. The URL could carry what the sub-agent read.",
  UNTRUSTED_URL:
    "A model that has read untrusted text opens an outside URL, other than [a link that it has read](#following-links).",
  UNTRUSTED_FILE:
    "A move or a download would put untrusted content in a file that is not [inert](labels.md#inert-files).",
  SAVED_LEAK:
    "Untrusted text whose writer knew private data would be [saved](#saved-text) with an image, a formula or a new link.",
  CLIENT_SETTINGS: "One of Claude Code's own tools would change a project's client settings, such as `.mcp.json`.",
  RUNS_MARKED: "A shell command hands a marked file to a program, or may run, commit or push marked code.",
  REVEAL: "The planner wants to read untrusted text.",
  AGENT_OUTWARD:
    "The planner has seen private data, and gives a sub-agent an outward tool. A page could have the prompt sent on.",
  COMMITTED_JOB: "A step of `commit_plan` would ask even within its [bounds](asking-less.md#bounds).",
  DENIED_BY_LABEL: "The call meets a `deny` case, or names a [protected path](labels.md#paths).",
  AGENT_PRIVILEGED: "A sub-agent calls a tool that has effects.",
  REVEAL_OFF: "`reveal` or `hidePrivate` in the config keeps the value hidden.",
  GATE_ERROR: "The gate itself failed.",
};

export function ruleTables() {
  requireSame(Object.keys(RULES), WHEN);
  const rows = (denies: boolean) =>
    Object.entries(RULES)
      .filter(([, rule]) => Boolean(rule.denies) === denies)
      .map(([name]) => [code(name), WHEN[name] ?? ""]);
  return { asks: table(["Rule", "Asks when"], rows(false)), denies: table(["Rule", "Refuses when"], rows(true)) };
}
