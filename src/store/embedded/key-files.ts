// Each key is a file of its own, outside the database, which leaves copies of whatever it has held.
import { randomBytes } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { KEY_BYTES } from "../cipher.ts";

const NAME = /^\w+\.\d+\.\w+$/;

/** Makes a new name last through a power cut. Windows has no such call, and needs none. */
export function syncFolder(folder: string): void {
  if (process.platform === "win32") return;
  const file = fs.openSync(folder, "r");
  try {
    fs.fsyncSync(file);
  } finally {
    fs.closeSync(file);
  }
}

export function keyFiles(folder: string) {
  const known = new Map<string, { path: string; key: Buffer }>();
  const list = (): string[] => (fs.existsSync(folder) ? fs.readdirSync(folder).filter((it) => NAME.test(it)) : []);
  const unlessGone = <T>(use: () => T): T | undefined => {
    try {
      return use();
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }
  };

  return {
    list,

    get(name: string): Buffer | undefined {
      const found = known.get(name);
      if (found && fs.existsSync(found.path)) return found.key;
      known.delete(name);
      const path = join(folder, name);
      const key = NAME.test(name) ? unlessGone(() => fs.readFileSync(path)) : undefined;
      // It may be half written, or half destroyed.
      if (key?.length !== KEY_BYTES || key.every((byte) => byte === 0)) return undefined;
      known.set(name, { path, key });
      return key;
    },

    add(name: string): Buffer {
      const key = randomBytes(KEY_BYTES);
      if (fs.mkdirSync(folder, { recursive: true, mode: 0o700 })) syncFolder(join(folder, ".."));
      try {
        fs.writeFileSync(join(folder, name), key, { flag: "wx", mode: 0o600, flush: true });
      } catch (error) {
        fs.rmSync(join(folder, name), { force: true });
        throw error;
      }
      syncFolder(folder);
      return key;
    },

    destroy(name: string): void {
      known.delete(name);
      try {
        unlessGone(() => fs.writeFileSync(join(folder, name), Buffer.alloc(KEY_BYTES), { flag: "r+", flush: true }));
      } catch (error) {
        // A file system that never writes in place needs room for this, and gains nothing by it.
        if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
      }
      fs.rmSync(join(folder, name), { force: true });
    },
  };
}

export type KeyFiles = ReturnType<typeof keyFiles>;
