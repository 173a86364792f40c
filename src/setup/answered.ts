// What `init` has asked about, so that it asks only once. The answers themselves are in the configs.
import { join } from "node:path";
import { isList, parseJson } from "../core/json/json.ts";
import { applyChanges, readText } from "./files.ts";

export function answeredIn(home: string) {
  const file = join(home, "init", "answered.json");
  function read() {
    const list = parseJson(readText(file) ?? "[]");
    return isList(list) ? list : [];
  }
  return {
    has: (subject: string): boolean => read().includes(subject),
    add: (subject: string): void =>
      applyChanges([{ file, from: readText(file), to: `${JSON.stringify([...read(), subject], null, 2)}\n` }]),
  };
}
