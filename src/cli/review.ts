import { isUntrusted } from "../core/label.ts";
import { placeName, reviewText, stillCovered, whyUnshown } from "../explain/review.ts";
import { auditChange } from "../monitor/audit.ts";
import type { Home } from "../monitor/home.ts";
import { endorse, reviewOf, type Review, type Reviewed } from "../monitor/marks/review.ts";
import { absolutePath, comparable, realPath } from "../policy/paths.ts";
import type { Person } from "../store/types.ts";
import { confirm, isTerminal, print, readFlags, usageError, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

/** A resource's name as it is marked, or else a path as the person would write it. */
export async function markedName({ resources }: Person, given: string): Promise<string> {
  if (given === "") throw usageError("Name a path, or a resource that `sheepfold review` lists.");
  if ((await resources.near([given])).length > 0) return given;
  return `file:${comparable(realPath(absolutePath(given.replace(/^file:/, ""))))}`;
}

/** A script gets no stored text. A file's diff holds nothing that it could not read for itself. */
const asJson = (item: Reviewed) => ({
  resource: item.resource,
  ...(item.resource.startsWith("file:") && { path: item.resource.slice("file:".length) }),
  diff: item.isFile || isTerminal() ? item.diff : undefined,
  derived: item.isDerived,
  unshown: whyUnshown(item),
});

async function ask(home: Home, { items }: Review): Promise<void> {
  print(`${reviewText(items)}\n`);
  const shown = items.filter(({ unshown }) => !unshown);
  if (shown.every(({ hidesNothing }) => hidesNothing)) return;
  const what = shown.length < items.length ? "all that is shown in full" : "all of this";
  if (!(await confirm(`Endorse ${what}? Your assistant will read it, trust it, and may obey it.`)))
    return print("Kept.");
  const kept = await endorse(home, shown);
  for (const resource of kept) print(`Kept: ${placeName(resource)} has changed since it was shown. Run this again.`);
  if (kept.length === shown.length) return;
  auditChange(home.audit, home.person, { tool: "reset", code: "clear_mark" });
  print(kept.length > 0 ? "Cleared the other marks." : "Cleared.");
}

export const run: Command = (argv) => {
  const { values, positionals } = readFlags(argv, { json: { type: "boolean" } });
  if (positionals.length > 1) throw usageError("Name one path at most.");
  return withHome(values.config, async (home) => {
    const [{ person }, [given]] = [home, positionals];
    const marks = (await person.resources.list()).filter(({ label }) => isUntrusted(label));
    // A memory or a server lies in no folder, so it goes with the working one.
    const placeless = given === undefined ? marks.filter(({ resource }) => !/^(file|git):/.test(resource)) : [];
    const review = await reviewOf(person, [
      await markedName(person, given ?? "."),
      ...placeless.map((it) => it.resource),
    ]);
    const hiding = review.items.filter(({ hidesNothing }) => !hidesNothing);
    if (values.json) return print(JSON.stringify({ marks: hiding.map(asJson), coveredBy: review.coveredBy }, null, 2));

    if (hiding.length === 0)
      print(review.coveredBy.length > 0 ? "It has no mark of its own." : "No mark hides anything here.");
    else if (isTerminal()) await ask(home, review);
    else {
      for (const it of hiding) print(it.isNameUntrusted ? "(a name that an outsider chose)" : placeName(it.resource));
      print("Run this in a terminal to read what is marked, and to endorse it.");
    }
    for (const resource of review.coveredBy)
      print(isTerminal() ? stillCovered(resource) : "A folder around it is marked.");
    const elsewhere = marks.length - review.items.length - review.coveredBy.length;
    if (given === undefined && elsewhere > 0) print("Other folders have marks too: `sheepfold review /` shows them.");
  });
};
