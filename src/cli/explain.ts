import { homeFolder } from "../policy/places.ts";
import { whyAllowed } from "../console/audit/allowed.ts";
import { explainAll, findingsOf, toolsIn } from "../console/audit/explain.ts";
import type { Logged } from "../console/audit/read.ts";
import { traceOf } from "../console/audit/trace.ts";
import { entryLine, labelText } from "../console/audit/wording.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import type { LoggedLabel } from "../monitor/types.ts";
import { print, readFlags, usageError, type Command } from "./command.ts";

const MAX_STEPS = 30;

function printLabels({ context, args = {}, result }: Logged): void {
  const rows: [string, LoggedLabel | undefined][] = [
    ["context", context],
    ...Object.entries(args).map(([name, label]): [string, LoggedLabel] => [`argument ${name}`, label]),
    ["result", result],
  ];
  const width = Math.max(...rows.map(([name]) => name.length));
  for (const [name, label] of rows) {
    const from = label?.sources.length ? `, from ${toolsIn(label).join(", ")}` : "";
    if (label) print(visible(`  ${name.padEnd(width)}  ${labelText(label)}${from}`));
  }
}

function verdictOf(entry: Logged): string {
  const { outcome, code, permit } = entry;
  if (outcome === "refused")
    return `Refused with ${code ?? "no code"}, by no rule of the gate. No label or setting would change that.`;
  const allowed = permit
    ? `Allowed by you (${permit}).`
    : visible(["Allowed: no rule of the gate applies to these labels.", ...whyAllowed(entry)].join(" "));
  return outcome === "failed"
    ? `${allowed} It then failed with ${code ?? "no code"}; \`sheepfold console\` shows the cause.`
    : allowed;
}

export const run: Command = async (argv) => {
  const { positionals } = readFlags(argv, {});
  const id = /^(?:\{\{)?([\w-]+)/.exec(positionals[0] ?? "")?.[1];
  if (!id || positionals.length > 1) throw usageError("`explain` needs the id of one call, approval or handle.");

  const { own } = (await traceOf(homeFolder(), undefined, id)) ?? {};
  // A person's answer is explained by the question that it answers.
  const wanted = own?.find((entry) => entry.id === id && entry.event === "person")?.permit ?? id;
  const named = own?.filter((entry) => [entry.id, entry.permit, entry.handle].includes(wanted));
  const entries = named?.length ? named : (own ?? []);
  const subject =
    entries.find((entry) => findingsOf(entry).length > 0) ??
    entries.findLast(({ event }) => event === "call") ??
    entries.at(-1);
  if (!own || !subject) {
    throw new Problem("UNKNOWN_ID", `The audit log does not mention ${id}.`, "`sheepfold audit` lists the ids.");
  }

  if (own.length > MAX_STEPS) print(`(${own.length - MAX_STEPS} earlier steps)`);
  for (const entry of own.slice(-MAX_STEPS)) print(entryLine(entry));
  // What a person does, such as a reset, passes no gate and so has no verdict.
  if (subject.event === "person") return 0;
  print();
  print(visible(`Labels of ${subject.tool}:`));
  // A query's context and result are logged in entries of their own.
  printLabels(own.filter((entry) => entry.id === subject.id).reduce((all, entry) => ({ ...all, ...entry })));

  // A plan or a query is explained by its steps.
  const explanations = explainAll(subject.id === subject.run ? own : entries);
  if (explanations.length === 0) print(`\n${verdictOf(subject)}`);
  for (const { rule, why, remedies } of explanations) {
    print(visible(`\n${rule}: ${why}\nWhat would change it:`));
    for (const remedy of remedies) print(visible(`  - ${remedy}`));
  }
  return 0;
};
