// A clone holds what was only fetched beside the person's own history, and a name such as `v1` may stand for either.
import type { JsonObject } from "../../core/json/json.ts";
import { valuesAt } from "../../core/json/template.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { runGit } from "../git.ts";

/** One revision, with steps back from it and a path in it. A range, an option or a search is none. */
const REVISION = /^(?!-|.*\.\.)([\p{L}\p{N}_./+@-]+(?:[~^]\d*)*)(?::.*)?$/su;
const OWN_REVISION = /^(HEAD|@)([~^]\d*)*$/;

/** Whether the local branches hold all that git takes `revision` to mean. Undefined if git cannot say. */
async function isMerged(repository: string, revision: string): Promise<boolean | undefined> {
  return runGit(repository, ["rev-list", "--objects", "-n1", revision, "--not", "--branches", "HEAD", "--"]).then(
    (printed) => printed === "",
    () => undefined,
  );
}

async function isOwn(repository: string, given: unknown): Promise<boolean> {
  const revision = typeof given === "string" ? REVISION.exec(given)?.[1] : undefined;
  if (revision === undefined) return false;
  if (OWN_REVISION.test(revision)) return true;
  // A checkout takes a name that is no revision to mean a remote's branch.
  return (
    (await isMerged(repository, revision)) ??
    (await isMerged(repository, `--remotes=*/[${revision[0]}]${revision.slice(1)}`)) ??
    false
  );
}

/** The repositories in which a call names a revision that may only have been fetched. */
export async function fetchedIn({ input }: WrittenLabel, paths: JsonObject): Promise<string[]> {
  if (!input?.revision) return [];
  const fetched: string[] = [];
  for (const repository of valuesAt(input.revision.repository, paths).map(String)) {
    for (const revision of valuesAt(input.revision.argument, paths)) {
      if (!(await isOwn(repository, revision))) fetched.push(repository);
    }
  }
  return fetched;
}
