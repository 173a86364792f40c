import { visible } from "../core/text/visible.ts";
import { print, readFlags, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

export const run: Command = (argv) => {
  const { values } = readFlags(argv, { json: { type: "boolean" } });
  return withHome(values.config, async ({ person, covers }) => {
    const chats = (await person.contexts.list())
      .filter(covers)
      .flatMap(({ chat, conversation: id, client, label: { integrity } }) =>
        chat ? [{ id, client, integrity, project: chat.project ?? "", startedAt: chat.startedAt }] : [],
      )
      .sort((a, b) => a.project.localeCompare(b.project) || b.startedAt - a.startedAt);
    if (values.json) return print(JSON.stringify(chats));
    if (chats.length === 0) print("No client has named a chat yet. Claude Code, with its hooks, and Codex do.");
    for (const [at, { id, client, integrity, project, startedAt }] of chats.entries()) {
      if (project !== chats[at - 1]?.project) print(visible(project || "(no project)"));
      print(visible(`  ${new Date(startedAt).toLocaleString()}  ${integrity.padEnd(11)}  ${client}  ${id}`));
    }
  });
};
