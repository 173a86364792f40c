// Notes which sources dist/ was built from, so that the tests build it again only when it or they have changed.
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const STAMP = ".cache/build-stamp";

/** A hash of the names and contents of these files, and of all that is in these folders. */
export function fingerprintOf(root, paths) {
  const hash = createHash("sha256");
  function add(path) {
    const found = statSync(join(root, path), { throwIfNoEntry: false });
    if (found?.isDirectory()) for (const name of readdirSync(join(root, path)).toSorted()) add(join(path, name));
    else if (found) hash.update(`${path}\0${found.size}\0`).update(readFileSync(join(root, path)));
  }
  for (const path of paths) add(path);
  return hash.digest("hex");
}

const stampOf = (root, sources) => `${sources} ${fingerprintOf(root, ["dist"])}\n`;

export function stamp(root, sources) {
  mkdirSync(dirname(join(root, STAMP)), { recursive: true });
  writeFileSync(join(root, STAMP), stampOf(root, sources));
}

export const isStamped = (root, sources) =>
  existsSync(join(root, STAMP)) && readFileSync(join(root, STAMP), "utf8") === stampOf(root, sources);
