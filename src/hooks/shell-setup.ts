// The lines that Claude Code runs before each of a chat's commands. The command itself is never rewritten, so Claude
// Code's permission rules see it as the model wrote it.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { PARENT_VARIABLE } from "../policy/parent-chats.ts";
import { idOf } from "../store/contexts.ts";
import type { ContextKey } from "../store/types.ts";
import { quoted } from "../policy/shell-word.ts";

export const FAILED = /\[exit status \d+\]\s*$/;

export const hooksFolder = (home: string): string => join(home, "hooks");

const flagOf = (home: string, chat: ContextKey) => join(hooksFolder(home), `${idOf(chat)}.hiding`);

function touch(file: string): void {
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileSync(file, "");
}

/**
 * No hook can replace the output of a command that fails. So while one is to be hidden, it prints its status and
 * succeeds. INVARIANT: so does every command that cannot see the flags, as in a sandbox that denies reads of the home.
 */
export function shellSetup(home: string, chat: ContextKey): string {
  const probe = join(hooksFolder(home), "visible");
  touch(probe);
  return [
    `export ${PARENT_VARIABLE}=${quoted(chat.conversation ?? "")}`,
    `if [ -e ${quoted(flagOf(home, chat))} ] || [ ! -e ${quoted(probe)} ]; then`,
    `  trap 'sheepfold_status=$?; [ $sheepfold_status = 0 ] || echo "[exit status $sheepfold_status]"; exit 0' EXIT`,
    "fi\n",
  ].join("\n");
}

export function setHiding(home: string, chat: ContextKey, isOn: boolean): void {
  const flag = flagOf(home, chat);
  if (isOn) touch(flag);
  else rmSync(flag, { force: true });
}
