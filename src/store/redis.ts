import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup, fromSystem } from "../core/known-words.ts";
import type { Backend, Records } from "./backend.ts";
import { migrated } from "./migration/migrate.ts";
import { checkRedisFormat } from "./migration/older-replicas.ts";
import { recordCipher, sealedRecords } from "./record-cipher.ts";
import { connectRedis, runScript, type Send } from "./redis-link.ts";
import { encryptAll, HISTORY, SEALED_KEYS, type RecordKeys } from "./redis-encryption.ts";
import { redisBlobs } from "./redis-values.ts";
import { keysAmong, makeValues } from "./values.ts";

const MAX_ATTEMPTS = 1000;

/** Writes only if the record is still the one that was read. The empty string stands for none. */
const SWAP = `
local found = redis.call('HGET', KEYS[1], ARGV[1]) or ''
if found ~= ARGV[2] then return found end
if ARGV[3] == '' then
  redis.call('HDEL', KEYS[1], ARGV[1])
  redis.call('ZREM', KEYS[2], ARGV[1])
else
  redis.call('ZADD', KEYS[2], 0, ARGV[1])
  redis.call('HSET', KEYS[1], ARGV[1], ARGV[3])
end
return 1`;

const LIST = `
local found = {}
for i, key in ipairs(redis.call('ZRANGEBYLEX', KEYS[2], '[' .. ARGV[1], '(' .. ARGV[1] .. '\\255')) do
  found[i] = { key, redis.call('HGET', KEYS[1], key) }
end
return found`;

const COUNT = `
local total = redis.call('INCRBY', KEYS[1], ARGV[1])
if redis.call('PTTL', KEYS[1]) < 0 then redis.call('PEXPIRE', KEYS[1], ARGV[2]) end
return { total, redis.call('PTTL', KEYS[1]) }`;

const parse = <T>(text: string): T | undefined => (text === "" ? undefined : (JSON.parse(text) as T));

function makeRecords(send: Send, [hash, index]: RecordKeys): Pick<Backend, "records" | "hasLostData"> {
  let hasLostData = false;
  /** The latest update of each key in this process. They take turns, so that only other replicas can force a retry. */
  const turns = new Map<string, Promise<unknown>>();

  async function read(key: string): Promise<string> {
    const [text, history] = await send<(string | null)[]>("HMGET", hash, key, HISTORY);
    if (history === null) await send("HSET", hash, HISTORY, "lost");
    hasLostData = history !== "whole";
    return text ?? "";
  }

  async function swap<T>(key: string, change: (old: T | undefined) => T | undefined): Promise<T | undefined> {
    let seen = await read(key);
    for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
      const old = parse<T>(seen);
      const next = change(old);
      if (next === old) return old;
      const found = await runScript<1 | string>(send, SWAP, [hash, index], key, seen, JSON.stringify(next) ?? "");
      if (found === 1) return next;
      seen = found;
    }
    throw new Error("other replicas kept changing a record");
  }

  const records: Records = {
    get: async <T>(key: string) => parse<T>(await read(key)),
    list: async <T>(prefix: string) =>
      (await runScript<[string, string][]>(send, LIST, [hash, index], prefix)).map(([key, text]) => ({
        key,
        value: JSON.parse(text) as T,
      })),
    update(key, change) {
      const mine = (turns.get(key) ?? Promise.resolve()).then(() => swap(key, change));
      const over: Promise<unknown> = mine.catch(() => {}).then(() => turns.get(key) === over && turns.delete(key));
      turns.set(key, over);
      return mine;
    },
  };
  return { records, hasLostData: () => hasLostData };
}

/** Redis's own account of its settings. A provider that withholds it is taken on trust. */
async function checkSettings(send: Send): Promise<string | undefined> {
  const info = await send<string>("INFO").catch(() => "");
  if (/^maxmemory_policy:allkeys/m.test(info)) {
    const message = "Redis may evict any key, and so forget that a context is untrusted.";
    throw new Refusal("STORE_UNSAFE", message, "Set its maxmemory-policy to noeviction.");
  }
  return /^aof_enabled:0/m.test(info)
    ? "Redis has appendonly off, so its restart would lose handles, contexts and approvals."
    : undefined;
}

const noKey = () =>
  new Refusal(
    "STORE_KEY",
    'The config names a Redis and no "storeKey", so private text would be stored there unencrypted.',
    'Make a key with `openssl rand -hex 24`, put it in STORE_KEY for every replica, and set "storeKey": "${STORE_KEY}". The first start with it encrypts what is there.',
  );

/** The store that replicas share. Every atomic step is one script, run by Redis. */
export async function openRedis(url: string, vaultBytes: number, storeKey?: string): Promise<Backend> {
  if (storeKey === undefined) throw noKey();
  function unusable(cause: NodeJS.ErrnoException): never {
    if (cause instanceof Refusal) throw cause;
    // Only the host is named, because the URL may hold a password.
    const message = words`Redis at ${fromSetup(new URL(url).host)} cannot be used (${fromSystem(cause.code ?? cause.message)}).`;
    throw new Refusal("STORE_FAILED", message, 'Start it, or check "store" in the config.', { cause });
  }
  const links: Awaited<ReturnType<typeof connectRedis>>[] = [];
  const connect = (answers: "text" | "bytes") => connectRedis(url, answers).then((it) => (links.push(it), it.send));
  const close = async () => links.forEach((link) => link.close());
  try {
    const send = await connect("text");
    const blobs = redisBlobs(await connect("bytes"), await connect("bytes"), vaultBytes);
    const [warning, cipher] = [await checkSettings(send), recordCipher(storeKey)];
    const { records: raw, hasLostData } = makeRecords(send, SEALED_KEYS);
    const records = sealedRecords(raw, cipher);
    const values = makeValues(blobs, keysAmong(records));
    await checkRedisFormat(send);
    await encryptAll(send, cipher, blobs, values);
    // A full Redis refuses even a write that would change nothing, and `forget` has to start.
    if ((await send("HEXISTS", SEALED_KEYS[0], HISTORY)) === 0) await send("HSETNX", SEALED_KEYS[0], HISTORY, "whole");
    return await migrated({
      records,
      hasLostData,
      values,
      async count(key, amount, windowMs) {
        const name = `sheepfold:count:${cipher.nameOf(key)}`;
        const [total, leftMs] = await runScript<[number, number]>(send, COUNT, [name], amount, windowMs);
        return { total, leftMs };
      },
      warning,
      close,
    });
  } catch (error) {
    await close();
    return unusable(error as Error);
  }
}
