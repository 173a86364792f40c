// Encrypts a Redis that was in clear, once it is given a key. Each step is atomic and can be repeated, by any number of replicas.
import { Refusal } from "../core/refusal.ts";
import type { RecordCipher } from "./record-cipher.ts";
import { runScript, type Send } from "./redis-link.ts";
import { VALUE } from "./redis-values.ts";
import type { Blobs, SealedValues } from "./values.ts";

/** A hash of all records, and a sorted set of its keys, for listing by prefix. */
export type RecordKeys = [hash: string, index: string];
export const CLEAR_KEYS: RecordKeys = ["sheepfold:records", "sheepfold:index"];
export const SEALED_KEYS: RecordKeys = ["sheepfold:sealed", "sheepfold:sealed-index"];
/** A field of that hash, set at the start. If it goes missing, Redis has lost its data. */
export const HISTORY = "~history";
/** The records that are still to be encrypted. It exists until the values are encrypted too. */
const PENDING = "sheepfold:pending";
const LAST = "~pending";

/** Leaves a string where the records were, so every command of a replica without the key fails from then on. */
const FENCE = `
if redis.call('TYPE', KEYS[1]).ok == 'hash' then
  redis.call('RENAME', KEYS[1], KEYS[3])
  redis.call('HSET', KEYS[3], '${LAST}', '')
  redis.call('DEL', KEYS[2])
end
if redis.call('EXISTS', KEYS[1]) == 0 then redis.call('SET', KEYS[1], ARGV[1]) end
return redis.call('GET', KEYS[1])`;

const MOVE = `
if redis.call('HEXISTS', KEYS[3], ARGV[1]) == 0 then return 0 end
redis.call('HSET', KEYS[1], ARGV[2], ARGV[3])
if ARGV[1] ~= '${HISTORY}' then redis.call('ZADD', KEYS[2], 0, ARGV[2]) end
return redis.call('HDEL', KEYS[3], ARGV[1])`;

async function* scan(send: Send, command: string[], ...options: string[]): AsyncGenerator<string[]> {
  let cursor = "0";
  do {
    const [next, found] = await send<[string, string[]]>(...command, cursor, ...options, "COUNT", "200");
    yield found;
    cursor = next;
  } while (cursor !== "0");
}

export async function encryptAll(send: Send, cipher: RecordCipher, blobs: Blobs, values: SealedValues): Promise<void> {
  const fingerprint = cipher.nameOf("fingerprint");
  if ((await runScript(send, FENCE, [...CLEAR_KEYS, PENDING], fingerprint)) !== fingerprint) {
    throw new Refusal("STORE_KEY", "This Redis was encrypted with another key.", 'Check "storeKey" in the config.');
  }
  if ((await send("EXISTS", PENDING)) === 0) return;

  function move(key: string, text: string) {
    const sealed = () => [cipher.nameOf(key), JSON.stringify(cipher.seal(key, JSON.parse(text)))];
    return runScript(send, MOVE, [...SEALED_KEYS, PENDING], key, ...(key === HISTORY ? [key, text] : sealed()));
  }
  for await (const fields of scan(send, ["HSCAN", PENDING])) {
    await Promise.all(fields.flatMap((key, at) => (at % 2 || key === LAST ? [] : move(key, fields[at + 1] ?? ""))));
  }
  for await (const names of scan(send, ["SCAN"], "MATCH", `${VALUE}*`)) {
    for (const name of names.map((it) => it.slice(VALUE.length))) {
      const stored = await blobs.get(name);
      const sealed = stored && (await values.resealed(name, stored));
      if (sealed) await send("SET", VALUE + name, sealed, "XX", "KEEPTTL");
    }
  }
  await send("DEL", PENDING);
  // Its log still holds everything in clear. A provider may not allow this.
  await send("BGREWRITEAOF").catch(() => {});
}
