import { plainNotice, plainValue } from "../console/answer/plain.ts";
import { follow, parseHandle } from "../core/handles.ts";
import { asRefusal } from "../core/refusal.ts";
import { labelOf } from "../core/value.ts";
import { visible } from "../core/text/visible.ts";
import { provenance } from "../explain/question.ts";
import type { Person } from "../store/types.ts";
import { print, readFlags, requireTerminal, usageError, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

const HEADINGS = { answer: "Answer from", cause: "Cause of a failure in", flag: "Possible injection, seen by" };

async function showHandle({ vault }: Person, handle: string): Promise<void> {
  const { id, steps } = parseHandle(handle);
  const whole = await vault.get(id);
  const item = follow(id, steps, () => whole);
  print(visible(`(${provenance(labelOf(item.labels))})\n${plainValue(item)}`));
}

/** The latest `count` notices, or by default all since the answer before the last. */
async function showNotices(person: Person, count: number | undefined): Promise<void> {
  const notices = await person.notices.list();
  const earlier = notices.filter(({ kind }) => kind === "answer")[1];
  const latest = notices.slice(0, count ?? Math.min(earlier ? notices.indexOf(earlier) : Infinity, 5));
  for (const notice of latest.reverse()) {
    print(`── ${HEADINGS[notice.kind]} ${notice.tool}, ${new Date(notice.at).toLocaleString()}`);
    print(`${await plainNotice(person, notice).catch((error: unknown) => asRefusal(error).message)}\n`);
  }
  if (latest.length === 0) print("Nothing has been shown yet.");
}

export const run: Command = (argv) => {
  const { values, positionals } = readFlags(argv, { last: { type: "string" } });
  requireTerminal("read hidden text");
  if (values.last !== undefined && !/^[1-9]\d*$/.test(values.last)) throw usageError("--last takes a count.");
  return withHome(values.config, async ({ person }) => {
    for (const handle of positionals) await showHandle(person, handle);
    if (positionals.length === 0)
      await showNotices(person, values.last === undefined ? undefined : Number(values.last));
  });
};
