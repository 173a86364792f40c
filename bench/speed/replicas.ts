import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { call, principals, startOffice, startReplica } from "../../test/gateway/rig.ts";
import { startRedis } from "../../test/store/redis-server.ts";
import { cpuMs, residentMb, sheepfold } from "./contenders.ts";
import { interleaved, median, printTable, quantile, repeat, short, timed } from "./figures.ts";

const NAMES = Array.from({ length: 100 }, (_, index) => `user${index}`);
const CALLS_EACH = 20;

/** Every principal makes one call after another, taking the replicas in turn. */
async function load(replicas) {
  const cpu = () => replicas.reduce((sum, { pid }) => sum + cpuMs(pid), 0);
  const before = cpu();
  const user = (name, at) =>
    repeat(CALLS_EACH, async (index) => {
      const { url } = replicas[(at + index) % replicas.length];
      const { ms, result } = await timed(() => call(url, name, "read", { size: 1024 }));
      assert(result.handle && !result.isError, result.text);
      return ms;
    });
  const { ms, result } = await timed(() => Promise.all(NAMES.map(user)));
  const times = result.flat();
  return [{ rate: (times.length / ms) * 1000, cpu: (cpu() - before) / times.length, times }];
}

export async function replicas() {
  if (spawnSync("redis-server", ["--version"]).error)
    return console.log("\nThe gateway was not measured: it needs redis-server.");
  const [redis, office] = [await startRedis(), await startOffice({ keeps: false })];
  const gateway = { principals: principals(...NAMES), limits: { requestsPerMinute: 1_000_000 } };
  const running = [];
  try {
    for (let count = 0; count < 2; count++) {
      const { args, env } = sheepfold({
        ...office.config(),
        store: redis.url,
        storeKey: "the-key-of-the-operator",
        gateway,
      });
      running.push(await startReplica(args.at(-1), env));
    }
    await repeat(2, () => load(running));
    const samples = await interleaved([running.slice(0, 1), running], 5, load);
    const rows = samples.map((rounds, at) => {
      const times = rounds.flatMap((it) => it.times);
      const [rate, cpu] = ["rate", "cpu"].map((key) => median(rounds.map((it) => it[key])));
      return [at + 1, ...[rate, median(times), quantile(times, 0.99), cpu, residentMb(running[at].pid)].map(short)];
    });
    const head = ["Replicas", "Calls a second", "Median ms", "p99 ms", "Replica CPU ms a call", "MB a replica"];
    printTable(`The gateway on Redis, with ${NAMES.length} principals at once`, head, rows);
  } finally {
    await Promise.all(running.map((it) => it.stop()));
    office.stop();
    await redis.stop();
  }
}
