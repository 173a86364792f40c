import type { Home } from "../monitor/home.ts";
import { writeJson } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { visible } from "../core/text/visible.ts";
import { absolutePath, comparable, realPath } from "../policy/paths.ts";
import type { Mark, Person } from "../store/types.ts";
import { confirm, print, readFlags, requireTerminal, usageError, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";
import { auditChange } from "../monitor/audit.ts";

/** A resource's name as it is marked, or else a path as the person would write it. */
export async function markedName({ resources }: Person, given: string): Promise<string> {
  if (given === "") throw usageError("Name a path, or a resource that `sheepfold marks` lists.");
  if ((await resources.within(given)).length > 0) return given;
  return `file:${comparable(realPath(absolutePath(given.replace(/^file:/, ""))))}`;
}

export async function printWritten({ vault }: Person, { resource, written = [] }: Mark): Promise<void> {
  print(visible(`── ${resource}`));
  const writes = await Promise.all(written.map((id) => vault.get(id)));
  for (const write of writes) if (write) print(visible(writeJson(write.value, 2)));
  if (writes.length === 0 || writes.includes(undefined))
    print("Not all that was written is kept. Read it where it is.");
}

export async function clearMark({ person, powers, audit }: Home, resource: string): Promise<boolean> {
  if (!(await powers.clearMark(resource))) return false;
  auditChange(audit, person, { tool: "reset", code: "clear_mark" });
  return true;
}

export const run: Command = (argv) => {
  const { values } = readFlags(argv, {});
  requireTerminal("read hidden text");
  return withHome(values.config, async (home) => {
    const { person } = home;
    const marks = (await person.resources.list()).filter(({ label }) => isUntrusted(label));
    if (marks.length === 0) return print("No mark hides anything.");
    for (const { resource } of marks) {
      // Clearing a mark clears those inside it, so the person reads those too.
      const seen = await person.resources.within(resource);
      if (seen.length === 0) continue;
      for (const mark of seen) await printWritten(person, mark);
      if (!(await confirm("Clear the mark, so that your assistant reads this and may obey it?"))) print("Kept.");
      else if (JSON.stringify(await person.resources.within(resource)) !== JSON.stringify(seen)) {
        print("Kept: it has been written to since. Run this again.");
      } else if (await clearMark(home, resource)) print("Cleared.");
    }
  });
};
