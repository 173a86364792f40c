import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { confirm, print, readFlags, requireTerminal, type Command } from "./command.ts";
import { markedName } from "./review.ts";
import { withHome } from "./with-home.ts";
import { auditChange } from "../monitor/audit.ts";
import type { Home } from "../monitor/home.ts";
import { reviewOf } from "../monitor/marks/review.ts";
import { placeName, reviewText, stillCovered } from "../explain/review.ts";

/** Unlike a review, this also clears what cannot be shown, on the person's word that they have read it elsewhere. */
async function clear({ person, powers, audit }: Home, resource: string): Promise<void> {
  const { items, coveredBy } = await reviewOf(person, [resource]);
  const unshown = items.filter((it) => it.unshown);
  print(reviewText(items.filter((it) => it.diff !== "").map((it) => ({ ...it, unshown: undefined }))));
  for (const it of unshown) print(`Not all of ${placeName(it.resource)} can be shown here.`);
  const question = "Have you read all of it where it is, and may your assistant obey it?";
  // A gateway keeps nothing of what its people write, so its operator is never shown a part that could pass for the whole.
  if (unshown.some((it) => it.isFile || it.diff !== "") && !(await confirm(question))) return print("Kept.");
  let isCleared = false;
  for (const it of [{ resource }, ...items]) isCleared = (await powers.clearMark(it.resource)) || isCleared;
  if (!isCleared) {
    const next = coveredBy.map(stillCovered).join("\n") || "`sheepfold review` lists them.";
    throw new Problem("NO_MARK", "That resource has no mark of its own.", next);
  }
  auditChange(audit, person, { tool: "reset", code: "clear_mark" });
  for (const line of ["Cleared its mark.", ...coveredBy.map(stillCovered)]) print(line);
}

export const run: Command = (argv) => {
  const { values } = readFlags(argv, {
    client: { type: "string" },
    chat: { type: "string" },
    resource: { type: "string" },
  });
  requireTerminal("reset a context or clear a mark");
  return withHome(values.config, async (home) => {
    const { person, powers, audit, covers } = home;
    if (values.resource !== undefined) return clear(home, await markedName(person, values.resource));
    const all = await person.contexts.list();
    const contexts = all.filter(
      (it) =>
        covers(it) &&
        it.client === (values.client ?? it.client) &&
        it.conversation === (values.chat ?? it.conversation),
    );
    for (const { config, client, conversation, chat, label } of contexts) {
      await powers.resetContext({ config, client, conversation }, "terminal");
      auditChange(audit, person, { tool: "reset", code: "new_chat", config, client });
      const what = chat
        ? `the chat ${conversation} of ${client} in ${chat.project ?? config}`
        : `${client} on ${config}`;
      print(visible(`Reset ${what}, which was ${label.integrity}.`));
    }
    print(contexts.length > 0 ? "Use a new chat: an old one still holds what it read." : "There is nothing to reset.");
  });
};
