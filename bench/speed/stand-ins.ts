// What each stand-in for the SDK saves, in the proxy's own processor time. src/mcp/README.md has the method.
import { readdirSync, readFileSync } from "node:fs";
import { nodeServer, overStdio, PASSED, prose, residentMb, scratch, sheepfold } from "./contenders.ts";
import { interleaved, printTable, quantile, repeat, short } from "./figures.ts";
import { lineReading } from "./line-reading.ts";
import { buildWithout, STAND_INS } from "./variants.ts";

const STARTS = 11;
const LOADS = [
  { bytes: 1000, warmUp: 1000, rounds: 60, calls: 20 },
  { bytes: 4_000_000, warmUp: 1, rounds: 11, calls: 1 },
];

/** Summed over the process's threads, from Linux's count in nanoseconds. */
const cpuMs = (pid) =>
  readdirSync(`/proc/${pid}/task`)
    .map((thread) => parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8")) / 1e6)
    .reduce((sum, ms) => sum + ms);

/** Other work on the machine only ever adds time, so the lower quartile is steadier than the median. */
const low = (samples) => quantile(samples, 0.25);

async function start(server) {
  const proxy = await overStdio(server);
  if (!(await proxy.client.listTools()).tools.some(({ name }) => name === "echo")) throw new Error("No echo tool.");
  return proxy;
}

async function msPerCall({ client, pid }, text, calls) {
  const before = cpuMs(pid);
  await repeat(calls, async () => {
    const { content } = await client.callTool({ name: "echo", arguments: { text } });
    if (JSON.parse(content[0].text).arguments.text !== text) throw new Error("The echo is wrong.");
  });
  return [(cpuMs(pid) - before) / calls];
}

export async function standIns() {
  if (process.platform !== "linux") return console.log("\nThe part stand-ins reads /proc, so it needs Linux.");
  const config = {
    mcpServers: { e: { ...nodeServer("test/upstream/puppet-server.mjs"), prefix: false } },
    labels: { e: { echo: PASSED } },
  };
  const servers = [];
  for (const names of [[], ...STAND_INS.map((name) => [name])]) {
    servers.push(sheepfold(config, await buildWithout(names, scratch)));
  }
  const starts = await interleaved(servers, STARTS, async (server) => {
    const { pid, close } = await start(server);
    const sample = { ms: cpuMs(pid), mb: residentMb(pid) };
    await close();
    return [sample];
  });
  const columns = ["ms", "mb"].map((key) => starts.map((samples) => low(samples.map((it) => it[key]))));
  const proxies = await Promise.all(servers.map(start));
  for (const { bytes, warmUp, rounds, calls } of LOADS) {
    const text = prose(bytes);
    await Promise.all(proxies.map((proxy) => msPerCall(proxy, text, warmUp)));
    columns.push((await interleaved(proxies, rounds, (proxy) => msPerCall(proxy, text, calls))).map(low));
  }
  await Promise.all(proxies.map(({ close }) => close()));

  const cell = (column, at) => short(column[at]) + (at > 0 ? ` (${(column[at] / column[0]).toFixed(2)}×)` : "");
  printTable(
    "What the stand-ins save",
    ["Build", "Start, ms", "Memory, MB", "1 KB call, ms", "4 MB call, ms"],
    ["As shipped", ...STAND_INS.map((name) => `Without ${name}`)].map((title, at) => [
      title,
      ...columns.map((column) => cell(column, at)),
    ]),
  );
  await lineReading();
}
