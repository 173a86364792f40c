// The releases that wrote older formats, built from this repository's history, so that their stores are real ones.
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { skipWithout } from "../support/tally.ts";

const COMMITS = { 1: "1a1b77c", 2: "257121b" };
const root = fileURLToPath(new URL("../..", import.meta.url));

/** False in a shallow clone or an archive. */
const hasHistory = spawnSync("git", ["cat-file", "-e", `${COMMITS[1]}^{commit}`], { cwd: root }).status === 0;
export const needsHistory = (context) => skipWithout(context, "the git history", hasHistory);

export function releaseOf(format) {
  const folder = join(root, ".cache", COMMITS[format]);
  if (!existsSync(folder)) {
    mkdirSync(join(root, ".cache"), { recursive: true });
    const cwd = mkdtempSync(`${folder}-`);
    const files = ["src", "servers", "scripts", "labels", "package.json", "tsconfig.json"];
    const input = execFileSync("git", ["archive", COMMITS[format], ...files], { cwd: root, maxBuffer: 2 ** 28 });
    execFileSync("tar", ["-x"], { cwd, input });
    symlinkSync(realpathSync(join(root, "node_modules")), join(cwd, "node_modules"), "junction");
    execFileSync(process.execPath, ["scripts/build.mjs"], { cwd });
    // Another test file may have built it meanwhile.
    if (existsSync(folder)) rmSync(cwd, { recursive: true });
    else renameSync(cwd, folder);
  }
  return { program: join(folder, "dist/sheepfold.js"), library: join(folder, "dist/library.js") };
}

/** The names of the files in a folder whose bytes match. */
export const filesHolding = (inFolder, pattern) =>
  readdirSync(inFolder, { recursive: true, withFileTypes: true })
    .filter((it) => it.isFile() && !it.name.endsWith("-lock"))
    .filter((it) => pattern.test(readFileSync(join(it.parentPath, it.name), "latin1")))
    .map(({ name }) => name);
