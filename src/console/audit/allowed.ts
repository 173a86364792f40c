import type { LoggedLabel } from "../../monitor/types.ts";
import type { Logged } from "./read.ts";

/** Why a call needed no question, from the log alone. Backticks mark names. */
export interface Allowance {
  readonly tool: string;
  readonly reasons: readonly string[];
}

const MAX_ALLOWANCES = 20;

function whoChose({ caller, context }: Logged): string {
  if (caller === "agent") return "A sub-agent made this call, and it has only tools that cannot act.";
  return context?.integrity === "untrusted"
    ? "The assistant had read an outsider's text, but this tool cannot act, or the call was committed to before that."
    : "The assistant had read no outsider's text, so no outsider's words told it to make this call.";
}

/** The gate let it through, so each fact that a rule asks about was absent or was accepted. */
export function whyAllowed(entry: Logged): string[] {
  const { event, args, permit } = entry;
  if (event === "answer") return ["It only puts text before you."];
  if (event === "model")
    return ["A sub-agent only reads. It cannot act, and its free text stays hidden from the assistant."];
  if (permit === "assurance") return ["You had vouched for its sources, or confirmed its values, in this chat."];
  if (permit === "standing_rule") return ["One of your standing rules covered it."];
  if (permit) return [`You allowed it ${permit.startsWith("g_") ? "with a grant" : "when it asked"} (\`${permit}\`).`];
  if (entry.tool === "reveal") {
    return args?.["handle"]?.integrity === "untrusted"
      ? ['Your config has `"reveal": "allow"`, so a reveal does not ask.']
      : ["The value held no outsider's text, or you had vouched for it."];
  }
  if (!args) return ["It is one of Sheepfold's own tools. Each call that it makes is judged by itself."];
  const names = (test: (label: LoggedLabel) => boolean) =>
    Object.entries(args)
      .flatMap(([name, label]) => (test(label) ? [`\`${name}\``] : []))
      .join(", ");
  const outside = names(({ integrity }) => integrity !== "trusted");
  const secret = names(({ confidentiality }) => confidentiality === "private");
  return [
    whoChose(entry),
    outside
      ? `An outsider may have written or picked ${outside}, which the tool's label or a committed plan accepts there.`
      : "No outsider wrote or picked an argument.",
    secret
      ? `Private data in ${secret} went only where the tool's label and your config let it go.`
      : "No argument held hidden private data.",
  ];
}

/** Each distinct reason for which these entries went ahead. */
export function explainAllowed(entries: readonly Logged[]): Allowance[] {
  const passed = entries.filter(
    ({ event, outcome }) => ["call", "model", "answer"].includes(event) && ["done", "failed"].includes(outcome),
  );
  // One of the proxy's own tools logs what it did, and then its call, which adds no reason.
  const isBare = ({ event, args, permit }: Logged) => event === "call" && !args && !permit;
  const told = new Set(passed.filter((it) => !isBare(it)).map(({ tool }) => tool));
  const all = passed
    .filter((it) => !isBare(it) || !told.has(it.tool))
    .map((entry) => ({ tool: entry.tool, reasons: whyAllowed(entry) }));
  return [...new Map(all.map((it) => [JSON.stringify(it), it])).values()].slice(0, MAX_ALLOWANCES);
}
