import { chmodSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Backend } from "../backend.ts";
import { migrated } from "../migration/migrate.ts";
import { makeValues } from "../values.ts";
import { keyFiles } from "./key-files.ts";
import { openAlone } from "./open-alone.ts";
import { valueFile } from "./value-file.ts";

/** The default store: two lmdb files and their keys, which any number of this OS user's processes share. */
export async function openEmbedded(
  home: string,
  vaultBytes: number,
  warn: (message: string) => void,
): Promise<Backend> {
  const folder = join(home, "store");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const path of [home, folder]) chmodSync(path, 0o700);
  const state = await openAlone(folder);
  const keys = keyFiles(join(folder, "keys", "values"));
  const file = valueFile(folder, state, vaultBytes, warn);
  const renewKey = (ageMs: number) => state.renewKey(ageMs, () => file.encryptAll(keys));
  const close = async () => (file.close(), state.close());
  const backend = { values: makeValues(file.blobs, keys), records: state.records, renewKey, close };
  const first = () => (renewKey(Infinity), file.checkLength());
  try {
    return await migrated(backend, { first, together: state.locked });
  } catch (error) {
    await close();
    throw error;
  }
}
