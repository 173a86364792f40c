// A config's state is kept under a name: the real path that the file had when it was first used. The name stays with the
// path that the person gave, so it outlasts a dotfile manager that points a link at a new file.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import writeFileAtomic from "write-file-atomic";
import { words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";
import { Refusal } from "../core/refusal.ts";
import { realPath } from "./paths.ts";
import { homeFolder } from "./places.ts";

const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 32);
const folder = () => join(homeFolder(), "config-names");
const noteOn = (given: string) => join(folder(), digest(given));

/** A note is a digest of its second line, which is the path and the name as JSON. */
function read(note: string): { given: string; name: string } {
  const [check, text = ""] = readFileSync(note, "utf8").split("\n");
  if (check === digest(text)) return JSON.parse(text) as { given: string; name: string };
  throw new Refusal(
    "STORE_FAILED",
    words`${fromSetup(note)} is damaged, so it is not known which state belongs to a config.`,
    "Close your clients, delete that file or restore it from a backup, and start new chats.",
  );
}

function allNotes() {
  const names = existsSync(folder()) ? readdirSync(folder()) : [];
  return names.filter((name) => /^[\da-f]+$/.test(name)).map((name) => read(join(folder(), name)));
}

/** A path that is new takes the name of any other that leads to the same file. */
export function configName(file: string): string {
  const given = resolve(file);
  if (existsSync(noteOn(given))) return read(noteOn(given)).name;
  const real = realPath(given);
  return allNotes().find((it) => realPath(it.given) === real)?.name ?? real;
}

/** The file that a name now stands for. */
export const fileOfConfig = (name: string): string =>
  allNotes().find((it) => it.name === name && existsSync(it.given) && realPath(it.given) !== it.given)?.given ?? name;

/** Call this before any state is kept for a config. */
export function keepName({ file: given, path: name }: { file?: string; path?: string }): void {
  if (given === undefined || existsSync(noteOn(given))) return;
  const text = JSON.stringify({ given, name });
  mkdirSync(folder(), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(noteOn(given), `${digest(text)}\n${text}`, { mode: 0o600 });
}
