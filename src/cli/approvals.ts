import { asRefusal } from "../core/refusal.ts";
import { visible } from "../core/text/visible.ts";
import { waitingQuestions } from "../monitor/questions/inbox.ts";
import { isPlain, type Answer } from "../explain/answers.ts";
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
  const { text, choices, offers, values } = await questionFor(person, approval);
  const line = (command: string, title: string) => `  sheepfold ${command.padEnd(37)} ${title}`;
  const linesOf = ({ choice, title }: Answer) =>
    choice === "confirm"
      ? values.map((it) => line(`approve ${approval.id} --confirm VALUE`, it.title))
      : line(commandFor(approval.id, choice), title);
  const isFirst = (it: Answer) => isPlain(it.choice) || it === offers[0];
  const more = choices.filter((it) => !isFirst(it)).flatMap(linesOf);
  const commands = [
    ...choices.filter(isFirst).flatMap(linesOf),
    ...(approval.calls ? [line(`approve ${approval.id} --except 1,2`, "Allow all but those numbers")] : []),
    ...(more.length > 0 ? ["More:", ...more] : []),
  ];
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
          `${approval.id}  ${approval.tool}${approval.calls ? ` (${approval.calls.length} calls)` : ""}${isTerminal() ? "" : `  ${rules}`}  (${approval.context.client})`,
        ),
      );
      if (isTerminal()) print(await inFull(person, approval).catch((error: unknown) => asRefusal(error).message));
    }
    if (waiting.length === 0) print("Nothing waits.");
    else if (!isTerminal()) print("Run this in a terminal to see the arguments.");
  });
};
