// VS Code and Cursor keep their switches in SQLite files: one for the person, and one for each workspace.
import { constants, copyFileSync, existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { namesIn } from "../../policy/client-files.ts";
import { parseJson, type Json, type JsonObject } from "../../core/json/json.ts";
import { realPath } from "../../policy/paths.ts";
import { openSqlite, type Sqlite } from "../../store/embedded/sqlite.ts";
import { unreadable, valueAt } from "../formats/format.ts";

const SWITCHES = `SELECT key, CAST(value AS TEXT) AS text FROM ItemTable WHERE key LIKE '%.applicationUser'
  OR key IN ('mcp.enablement', 'cursor/disabledMcpServers', 'cursor/disabledGlobalMcpServers')`;

/** Reads a copy, with its log of recent writes: opening the file itself could change it, or hold up the editor. */
function query(file: string): JsonObject {
  const folder = mkdtempSync(join(tmpdir(), "sheepfold-"));
  let database: Sqlite | undefined;
  try {
    for (const ending of ["", "-wal"].filter((it) => existsSync(file + it)))
      copyFileSync(file + ending, join(folder, `state${ending}`), constants.COPYFILE_FICLONE);
    database = openSqlite(join(folder, "state"));
    database.exec("CREATE TABLE IF NOT EXISTS file.ItemTable (key, value)");
    return Object.fromEntries(
      database
        .all<{ key: string; text: string | null }>(SWITCHES)
        .map(({ key, text }) => [key, JSON.parse(text ?? "null") as Json]),
    );
  } catch {
    throw unreadable(file, undefined, "it says which servers are switched off, and cannot be read");
  } finally {
    database?.close();
    rmSync(folder, { recursive: true, force: true });
  }
}

const seen = new Map<string, JsonObject>();

export function stateIn(folder: string): JsonObject {
  const file = join(folder, "state.vscdb");
  if (!seen.has(file) && existsSync(file)) seen.set(file, query(file));
  return seen.get(file) ?? {};
}

/** Each workspace's state, but for those whose folder has gone. One of several folders, or a remote one, has no `folder`. */
export function workspacesIn(user: string): { folder?: string; state: JsonObject }[] {
  return namesIn(join(user, "workspaceStorage")).flatMap((id) => {
    const storage = join(user, "workspaceStorage", id);
    const about = join(storage, "workspace.json");
    const address = existsSync(about) ? valueAt(parseJson(readFileSync(about, "utf8")), ["folder"]) : undefined;
    if (typeof address !== "string" || !address.startsWith("file:///")) return [{ state: stateIn(storage) }];
    const folder = fileURLToPath(address);
    return existsSync(folder) ? [{ folder: realPath(folder), state: stateIn(storage) }] : [];
  });
}
