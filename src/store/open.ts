import { storeFailed, type Backend } from "./backend.ts";
import { openEmbedded, type EmbeddedOptions } from "./embedded/open.ts";

export interface StoreOptions extends Partial<EmbeddedOptions> {
  readonly store?: string | undefined;
  readonly storeKey?: string | undefined;
  readonly vaultBytes: number;
}

const toStderr = (message: string): void => void process.stderr.write(`${message}\n`);

/** Redis where `store` names one, else the files in `home`. */
export async function openBackend(home: string, options: StoreOptions): Promise<Backend> {
  const { store, storeKey, vaultBytes, warn = toStderr, isOneOfMany } = options;
  if (store !== undefined) return (await import("./redis.ts")).openRedis(store, vaultBytes, storeKey);
  try {
    return await openEmbedded(home, { vaultBytes, warn, isOneOfMany });
  } catch (error) {
    throw storeFailed(error);
  }
}
