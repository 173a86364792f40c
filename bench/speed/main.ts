// npm run bench [-- PART...] [--quick] [--chart FILE]. docs/measurements.md has the method.
import { execFileSync } from "node:child_process";
import { setMaxListeners } from "node:events";
import { writeFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { parseArgs } from "node:util";
import { jobs } from "../jobs/main.ts";
import { chartOf } from "./chart.ts";
import { largeList } from "./large-list.ts";
import { race } from "./relay-race.ts";
import { replicas } from "./replicas.ts";
import { scale } from "./scale.ts";
import { standIns } from "./stand-ins.ts";
import { tokens } from "./tokens.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { chart: { type: "string" }, quick: { type: "boolean" } },
});

const script = (file) => () => execFileSync(process.execPath, ["--import", "tsx", file], { stdio: "inherit" });

const PARTS = {
  async relay() {
    const ratios = await race(values.quick);
    if (values.chart) writeFileSync(values.chart, chartOf(ratios));
  },
  tokens,
  jobs,
  "stand-ins": standIns,
  scale,
  list: largeList,
  gateway: replicas,
  each: script("bench/agent/speed.ts"),
  plan: script("bench/plan/speed.ts"),
};

const names = positionals.length > 0 ? positionals : Object.keys(PARTS);
const unknown = names.find((name) => !Object.hasOwn(PARTS, name));
if (unknown) {
  console.error(`There is no part "${unknown}". The parts are: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

// Each of the calls made at once waits on the same pipe or signal.
setMaxListeners(0);
const machine = `${cpus().length} × ${cpus()[0].model}, ${process.platform}`;
console.log(`Node ${process.version} on ${machine}. Load average at the start: ${loadavg()[0].toFixed(1)}.`);
for (const name of names) await PARTS[name]();
