// Formats 1 and 2 kept the default store in lmdb files. Only a migration loads that library, which is native code.
import type * as Lmdb from "lmdb";
import { closeSync, existsSync, openSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { constants } from "node:os";
import { Refusal } from "../../core/refusal.ts";
import { diskFull } from "../backend.ts";
import { isDiskFull } from "../embedded/file.ts";
import { hasSoundHeader, hasSoundPages } from "./lmdb-pages.ts";

export type OldFile = Lmdb.RootDatabase<unknown, string>;

function load(): typeof Lmdb {
  try {
    return createRequire(import.meta.url)("lmdb") as typeof Lmdb;
  } catch (cause) {
    throw new Refusal(
      "STORE_FORMAT",
      "The store was made by an older release, and this Node cannot load the native module that converts it. Nothing was changed.",
      "Run `npx sheepfold servers` once in a terminal, which converts the store, and start again.",
      { cause },
    );
  }
}

function isSound(path: string, check: (file: number) => boolean): boolean {
  const file = openSync(path, "r");
  try {
    return check(file);
  } finally {
    closeSync(file);
  }
}

export const closeOld = (db: OldFile): void => void db.close().catch(() => {});

/** Undefined if it is damaged. */
export function openOld(path: string): OldFile | undefined {
  if (!statSync(path).size || !isSound(path, hasSoundHeader)) return undefined;
  // lmdb maps a new lock file before it has any blocks, which on a full disk is SIGBUS.
  if (!existsSync(`${path}-lock`) && isDiskFull(path)) throw diskFull();
  const options = { path, encoding: "json", permissionsMode: 0o600, overlappingSync: false } as const;
  const db = load().open<unknown, string>(options);
  if (db.transactionSync(() => isSound(path, hasSoundPages))) return db;
  closeOld(db);
  return undefined;
}

export function writeOld(db: OldFile, path: string, step: () => void): void {
  try {
    db.transactionSync(step);
  } catch (error) {
    // lmdb reports a write that only partly fitted as EIO.
    throw (error as { code?: unknown }).code === constants.errno.EIO && isDiskFull(path) ? diskFull(error) : error;
  }
}

/**
 * lmdb empties its table of readers when a process opens a file that no other has open. So a slot that is still counted
 * after closing and opening again shows another process, on every system, and one that was killed leaves no false sign.
 */
export const hasHadReaders = (db: OldFile): boolean =>
  (db as unknown as { env: { info(): { numReaders: number } } }).env.info().numReaders > 0;
