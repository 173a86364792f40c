import { storeFailed, type Backend } from "./backend.ts";
import { openEmbedded } from "./embedded/open.ts";

export interface StoreOptions {
  readonly store?: string | undefined;
  readonly storeKey?: string | undefined;
  readonly vaultBytes: number;
  /** Tells the person of something that befell the store. */
  readonly warn?: (message: string) => void;
}

const toStderr = (message: string): void => void process.stderr.write(`${message}\n`);

/** Redis where `store` names one, else the files in `home`. */
export async function openBackend(home: string, options: StoreOptions): Promise<Backend> {
  const { store, storeKey, vaultBytes, warn = toStderr } = options;
  if (store !== undefined) return (await import("./redis.ts")).openRedis(store, vaultBytes, storeKey);
  try {
    return await openEmbedded(home, vaultBytes, warn);
  } catch (error) {
    throw storeFailed(error);
  }
}
