// Whether a replica of an older release is connected to Redis.
import { FORMAT } from "../record-cipher.ts";
import { CLEAR_KEYS, SEALED_KEYS } from "../redis-encryption.ts";
import type { Send } from "../redis-link.ts";
import { checkFormat, isOlderFormat, onceOlderHaveEnded } from "./format.ts";

async function formatIn(send: Send): Promise<unknown> {
  const [hash] = (await send("TYPE", CLEAR_KEYS[0])) === "hash" ? CLEAR_KEYS : SEALED_KEYS;
  const text = await send<string | null>("HGET", hash, FORMAT);
  return text === null ? undefined : JSON.parse(text);
}

/**
 * Older replicas give no name, so they are known by their last command: they read records with HMGET and write them with
 * EVAL. A provider that withholds the list of clients is taken on trust.
 */
async function hasOtherUsers(send: Send): Promise<boolean> {
  const ask = (what: string) => send<string>("CLIENT", what).catch(() => "");
  const [ours, all] = [await ask("INFO"), await ask("LIST")];
  const database = / db=\d+ /.exec(ours)?.[0] ?? " db=0 ";
  return all.split("\n").some((client) => client.includes(database) && / name= .* cmd=(hmget|eval) /.test(client));
}

/** Refuses a format that this release does not know, and an older one that a replica still uses. It writes nothing. */
export const checkRedisFormat = (send: Send): Promise<true> =>
  onceOlderHaveEnded(async () => {
    const format = await formatIn(send);
    checkFormat(format);
    return isOlderFormat(format) && (await hasOtherUsers(send)) ? undefined : true;
  });
