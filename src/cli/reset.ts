import { isUntrusted } from "../core/label.ts";
import { Problem } from "../core/problem.ts";
import { visible } from "../core/text/visible.ts";
import { print, readFlags, requireTerminal, type Command } from "./command.ts";
import { clearMark, markedName, printWritten } from "./marks.ts";
import { withHome } from "./with-home.ts";
import { auditChange } from "../monitor/audit.ts";

export const run: Command = (argv) => {
  const { values } = readFlags(argv, {
    client: { type: "string" },
    chat: { type: "string" },
    resource: { type: "string" },
  });
  requireTerminal("reset a context or clear a mark");
  return withHome(values.config, async (home) => {
    const { person, powers, audit, covers } = home;
    if (values.resource !== undefined) {
      const resource = await markedName(person, values.resource);
      for (const mark of await person.resources.within(resource)) {
        if (isUntrusted(mark.label)) await printWritten(person, mark);
      }
      if (!(await clearMark(home, resource))) {
        throw new Problem("NO_MARK", "That resource has no mark of its own.", "`sheepfold marks` lists them.");
      }
      return print("Cleared its mark.");
    }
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
