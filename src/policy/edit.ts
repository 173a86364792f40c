// Saving the person's choices in a config file. Only their own side may import this: commands, the console and answers.
import { applyEdits, modify } from "jsonc-parser";
import { accessSync, constants, readFileSync } from "node:fs";
import writeFileAtomic from "write-file-atomic";
import { canonical, isList, isObject, type Json } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { unwritable, whileEditing } from "./edit-lock.ts";
import { readJsonc, type KeyPath } from "./jsonc.ts";
import { standingRule } from "./standing-schema.ts";

type Settings = readonly (readonly [KeyPath, Json])[];

/** Sets keys, and keeps the file's comments and mode. A file that does not parse is left as it is. */
export function setInConfig(file: string, settings: Settings): void {
  // A missing file is reported as such, and not as one that cannot be locked.
  readJsonc(file);
  whileEditing(file, () => rewrite(file, settings));
}

function rewrite(file: string, settings: Settings): void {
  readJsonc(file);
  const old = readFileSync(file, "utf8");
  const mark = old.startsWith("\uFEFF") ? "\uFEFF" : "";
  const formattingOptions = { insertSpaces: !/^\t/m.test(old), tabSize: 2 };
  const text = settings.reduce(
    (all, [at, value]) => applyEdits(all, modify(all, [...at], value, { formattingOptions })),
    old.slice(mark.length),
  );
  try {
    // Renaming over a read-only file would succeed, against its owner's wish.
    accessSync(file, constants.W_OK);
    writeFileAtomic.sync(file, mark + text);
  } catch (error) {
    throw unwritable(file, error);
  }
}

type ListKey = "trusted" | "standingRules";

/** A list of the config as it is written, with its variables. */
export function writtenList(file: string, key: ListKey): readonly Json[] {
  const { value } = readJsonc(file);
  const list = isObject(value) ? value[key] : undefined;
  return list !== undefined && isList(list) ? list : [];
}

export const writtenTrust = (file: string): readonly Json[] => writtenList(file, "trusted");

/** Whether it was there. */
export function removeFromList(file: string, key: ListKey, entry: Json): boolean {
  const isOther = (it: Json) => canonical(it) !== canonical(entry);
  if (writtenList(file, key).every(isOther)) return false;
  whileEditing(file, () => rewrite(file, [[[key], writtenList(file, key).filter(isOther)]]));
  return true;
}

export const escapedVariables = (text: string): string => text.replaceAll("${", () => "$${");

export function addTrusted(file: string, entry: string): void {
  const written = escapedVariables(entry);
  const isThere = () => writtenTrust(file).includes(written);
  if (!isThere()) whileEditing(file, () => isThere() || rewrite(file, [[["trusted", -1], written]]));
}

export function addStandingRule(file: string, rule: object): void {
  const { data } = standingRule.safeParse(rule);
  if (!data) {
    const message = "A standing rule needs a positive cap for one payment, and one at least as high for a day.";
    throw new Refusal("BAD_RULE", message, "Choose other amounts.");
  }
  setInConfig(file, [[["standingRules", -1], JSON.parse(escapedVariables(JSON.stringify(data))) as Json]]);
}
