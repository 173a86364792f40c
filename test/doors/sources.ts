import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";

/** An import or a re-export. `names` leaves out types, and is `*` where the whole module is taken. */
const IMPORT = /(?:^(?:import|export) (type )?([^;"]*?) ?(?:from )?|\bimport\(\s*)"([^"]+)"(?:\s*\)|;| with)/gm;

function namesIn(clause = "*") {
  if (!clause.startsWith("{")) return ["*"];
  const all = clause.slice(1, -1).split(",");
  return all.map((it) => it.trim().split(" as ")[0]).filter((it) => it !== "" && !it.startsWith("type "));
}

/** Each file of the program: its code without comments, and what it imports. Paths are from src/. */
export const sources = readdirSync("src", { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file))
  .toSorted((a, b) => (a < b ? -1 : 1))
  .map((file) => {
    const code = readFileSync(`src/${file}`, "utf8").replaceAll(/^\s*(\/\/|\/?\*).*/gm, "");
    const imports = [...code.matchAll(IMPORT)]
      .filter(([whole, , clause]) => !whole.startsWith("export") || /^[{*]/.test(clause))
      .map(([, isType, clause, path]) => ({
        module: path.startsWith(".") ? posix.join(posix.dirname(file), path) : path,
        isPackage: !path.startsWith("."),
        names: isType ? [] : namesIn(clause),
      }));
    return { file, code, imports };
  });

/** The files that can call `name` of this module, or anything of it. Types do not count. */
export function importersOf(module, name) {
  if (!sources.some(({ file }) => file === module)) throw new Error(`src/${module} does not exist.`);
  const takesIt = ({ names }) => names.some((it) => name === undefined || it === name || it === "*");
  return sources
    .filter(({ imports }) => imports.some((it) => it.module === module && takesIt(it)))
    .map((it) => it.file);
}

export const filesWith = (pattern) => sources.filter(({ code }) => pattern.test(code)).map(({ file }) => file);

export const outside = (folders, files) => files.filter((file) => ![folders].flat().some((it) => file.startsWith(it)));

/** The folders that may make a label. */
export const TRUSTED_FOLDERS = ["core/", "policy/", "store/", "monitor/", "plan/", "hooks/"];
