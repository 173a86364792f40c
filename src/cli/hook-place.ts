import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { thisSystem, type System } from "../policy/client-files.ts";
import { homeFolder } from "../policy/places.ts";
import { ownPlace, realPath } from "../policy/paths.ts";
import { native } from "../policy/spellings.ts";
import { blocksOf, narrowness, readLedger } from "../setup/ledger.ts";

export const claudeCodeEntries = () =>
  blocksOf(readLedger(homeFolder())).filter(({ client, config }) => client === "claude-code" && existsSync(config));

/** The config of the proxy that Claude Code starts in this project, since that is whose context the hook shares. */
export const configFor = (project: string): string | undefined =>
  claudeCodeEntries()
    .filter(({ folder }) => folder === undefined || realPath(resolve(folder)) === project)
    .sort((a, b) => narrowness(b) - narrowness(a))[0]?.config;

export const systemOf = (event: { cwd: string }, env: System["env"]): System => ({
  ...thisSystem(),
  env,
  cwd: realPath(ownPlace(resolve(native(env["CLAUDE_PROJECT_DIR"] || event.cwd)))),
});
