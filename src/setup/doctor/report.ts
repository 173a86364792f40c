import { Problem } from "../../core/problem.ts";
import { visible } from "../../core/text/visible.ts";
import { asLastWord, commandFor } from "../../policy/commands.ts";
import type { Config } from "../../policy/schema.ts";

/** INVARIANT: no secret and no server's own text, except at a terminal. A model with a shell may be the one that runs `doctor`. */
export interface Check {
  /** `fail`: something does not work. `warn`: it works, with less protection or more prompts than it could have. */
  readonly status: "ok" | "note" | "warn" | "fail";
  readonly text: string;
}

export interface Section {
  readonly title: string;
  readonly checks: readonly Check[];
}

export const ok = (text: string): Check => ({ status: "ok", text });
export const note = (text: string): Check => ({ status: "note", text });
export const warn = (text: string): Check => ({ status: "warn", text });
export const fail = (text: string): Check => ({ status: "fail", text });

/** One file's trouble does not stop the other checks. */
export function failureOf(error: unknown): Check[] {
  if (error instanceof Problem) return [fail(`${error.message} ${error.next}`)];
  if (error instanceof Error && "syscall" in error) return [fail(error.message)];
  throw error;
}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const suggestCommand = (server: string, config: Pick<Config, "file">): string =>
  commandFor(config, "labels", "suggest", ...asLastWord(server));

const MAX_NAMES = 8;

export function listed(names: readonly string[]): string {
  const more = names.length > MAX_NAMES ? ` and ${names.length - MAX_NAMES} more` : "";
  return names.slice(0, MAX_NAMES).join(", ") + more || "none";
}

export const sectionText = ({ title, checks }: Section): string =>
  visible([title, ...checks.map(({ status, text }) => `  ${status.padEnd(5)} ${text}`), ""].join("\n"));
