// What `init` does for Claude Desktop, where the bundle stands in for the "sheepfold" entry and there is no terminal.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { ENTRY, thisSystem } from "../policy/client-files.ts";
import { defaultConfigPath } from "../policy/places.ts";
import type { JsonObject } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import { applyChanges, formatOf, readDocument } from "./files.ts";
import { valueAt } from "./formats/format.ts";
import { adopt, thisSetup } from "./init/adopt.ts";
import { makeDraft, type Draft } from "./init/draft.ts";
import { editRecorded, ledgerIn, undo } from "./init/undo.ts";
import { readLedger, type Site } from "./ledger.ts";
import { findFiles, sitesIn } from "./sites.ts";

/** Each running bundle keeps its process id under this prefix. */
export const BUNDLE_RECORDS = "bundle/";

export const bundleConfigPath = (): string => join(dirname(defaultConfigPath()), "claude-desktop-bundle.json");

/** Packaged builds come last, and read their own file if they have one. */
const desktopSite = (): Site | undefined =>
  findFiles(thisSystem(), ["claude-desktop"])
    .flatMap((it) => sitesIn(it))
    .at(-1);

const adoptionIn = (home: string) =>
  readLedger(home).find(({ blocks }) => blocks.some(({ config }) => config === bundleConfigPath()));

function hasEntry(): boolean {
  try {
    const site = desktopSite();
    return site !== undefined && valueAt(readDocument(site.file), [...site.path, ENTRY]) !== undefined;
  } catch (error) {
    // Claude Desktop starts nothing from a file that does not parse. The console says what is wrong with it.
    if (error instanceof Problem) return false;
    throw error;
  }
}

/** Who serves Claude Desktop's servers. Beside an entry of `init`'s, the bundle would list each tool a second time. */
export function servedBy(home: string): "entry" | "bundle" | "nobody" {
  if (hasEntry()) return "entry";
  return adoptionIn(home) && existsSync(bundleConfigPath()) ? "bundle" : "nobody";
}

export const movedServers = (home: string): string[] =>
  adoptionIn(home)?.blocks.flatMap(({ moved }) => Object.keys(moved)) ?? [];

/** The move as a draft, with a line for each server that is still in Claude Desktop's own file. */
export function draftMove(home: string, answers: JsonObject = {}): { draft: Draft; lines: string[] } {
  const [draft, site] = [makeDraft(), desktopSite()];
  if (!site || servedBy(home) === "entry") return { draft, lines: [] };
  const { lines } = adopt(draft, site, thisSetup(home, bundleConfigPath(), answers));
  const adoption = ledgerIn(draft, home).find(({ file }) => file === site.file);
  if (adoption && draft.changes().length > 0) {
    const withoutEntry = formatOf(site.file).set(draft.read(site.file) ?? "", [...site.path, ENTRY], undefined);
    editRecorded(draft, home, adoption, withoutEntry);
  }
  return { draft, lines: lines.filter((line) => !line.includes(`"${ENTRY}"`)) };
}

export function putBack(home: string): void {
  const [draft, adoption] = [makeDraft(), adoptionIn(home)];
  if (adoption) undo(draft, home, adoption);
  applyChanges(draft.changes());
}
