import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync } from "node:fs";
import { join, resolve } from "node:path";
import lockfile from "proper-lockfile";

/** Installs one version of a package under .cache/, once, and gives its folder. */
export function installed(name, version) {
  const prefix = resolve(".cache", `${name.replace(/\W/g, "")}-${version}`);
  const folder = join(prefix, "node_modules", name);
  if (existsSync(folder)) return folder;
  mkdirSync(prefix, { recursive: true });
  execFileSync("npm", ["install", "--silent", "--ignore-scripts", "--prefix", prefix, `${name}@${version}`]);
  return folder;
}

/** Node 22.13 or later, which has its own SQLite: this one if it is that new, else conda-forge's. */
export async function node22() {
  if (process.getBuiltinModule("node:sqlite")) return process.execPath;
  const prefix = resolve(".cache/node22");
  const node = join(prefix, "bin/node");
  mkdirSync(".cache", { recursive: true });
  // Another test file may be installing it.
  const release = await lockfile.lock(prefix, {
    realpath: false,
    stale: 900_000,
    retries: { retries: 900, maxTimeout: 1000 },
  });
  try {
    if (!existsSync(node))
      execFileSync("micromamba", ["create", "-qy", "-p", prefix, "-c", "conda-forge", "nodejs>=22.13,<23"]);
  } finally {
    await release();
  }
  return node;
}
