import { asRefusal } from "../core/refusal.ts";
import { visible } from "../core/text/visible.ts";
import { waitingQuestions } from "../monitor/questions/inbox.ts";
import { questionFor } from "../explain/question.ts";
import type { Approval, Choice, Person } from "../store/types.ts";
import { isTerminal, print, readFlags, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

/** Without `detail`, which is a handle to the hidden arguments. */
function summary({ id, call, tool, context, findings, choices, createdAt, expiresAt, calls }: Approval) {
  const times = { createdAt: new Date(createdAt).toISOString(), expiresAt: new Date(expiresAt).toISOString() };
  return {
    id,
    tool,
    call,
    config: context.config,
    client: context.client,
    findings,
    choices,
    ...times,
    calls: calls?.map((it) => ({ id: it.id, number: it.number, tool: it.tool, findings: it.findings })),
  };
}

const commandFor = (id: string, choice: Choice): string =>
  choice === "deny" ? `deny ${id}` : `approve ${id}${choice === "allow" ? "" : ` --${choice.replace("_", "-")}`}`;

async function inFull(person: Person, approval: Approval): Promise<string> {
  const { text, choices, values } = await questionFor(person, approval);
  const commands = choices.map(
    ({ choice, title }) => `  sheepfold ${commandFor(approval.id, choice).padEnd(37)} ${title}`,
  );
  for (const { title } of values)
    commands.push(`  sheepfold ${`approve ${approval.id} --confirm VALUE`.padEnd(37)} ${title}`);
  if (approval.calls)
    commands.push(`  sheepfold ${`approve ${approval.id} --except 1,2`.padEnd(37)} Allow all but those numbers`);
  return `\n${text}\n\n${commands.join("\n")}\n`;
}

export const run: Command = (argv) => {
  const { values } = readFlags(argv, { json: { type: "boolean" } });
  return withHome(values.config, async ({ person, covers }) => {
    const waiting = (await waitingQuestions(person)).filter((it) => covers(it.context));
    if (values.json) return print(JSON.stringify(waiting.map(summary), null, 2));
    for (const approval of waiting) {
      const rules = [...new Set(approval.findings.map(({ rule }) => rule))].join(", ");
      print(
        visible(
          `${approval.id}  ${approval.tool}${approval.calls ? ` (${approval.calls.length} calls)` : ""}  ${rules}  (${approval.context.client})`,
        ),
      );
      if (isTerminal()) print(await inFull(person, approval).catch((error: unknown) => asRefusal(error).message));
    }
    if (waiting.length === 0) print("Nothing waits.");
    else if (!isTerminal()) print("Run this in a terminal to see the arguments.");
  });
};
