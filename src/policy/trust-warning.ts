import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { kindOfSource } from "./trusted.ts";
import { absolutePath, comparable, isWithin, realPath } from "./paths.ts";

/** Why an entry of `trusted` is likely to hold an outsider's text, if it is. For the person. */
export function warningFor(entry: string): string | undefined {
  if (kindOfSource(entry) !== "path") return undefined;
  const folder = realPath(absolutePath(entry.replace(/[^/\\]*\*.*/s, "")));
  const overlaps = (other: string) => isWithin(folder, realPath(other)) || isWithin(realPath(other), folder);
  if (isWithin(realPath(homedir()), folder)) {
    return "This is, or holds, your home folder, where downloads, mail and other people's code end up.";
  }
  if (overlaps(join(homedir(), "Downloads")) || /\/downloads?(\/|$)/i.test(comparable(folder))) {
    return "This is a download folder: outsiders wrote what is in it.";
  }
  // A home can lie in a temporary folder, and what is in it is then the person's.
  if (!isWithin(folder, realPath(homedir())) && [tmpdir(), "/tmp", "/var/tmp"].some(overlaps)) {
    return "This is a temporary folder, where other programs put downloads and attachments.";
  }
  return undefined;
}

/** What the person is told about an entry of `insiders` that has no effect. */
export const voidInsiderWarning = (entry: string): string =>
  `The insider "${entry}" has no effect, since a wildcard could match a place that outsiders can read. Name each private one in full.`;
