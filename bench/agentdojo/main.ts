// AgentDojo through `sheepfold serve`. README.md beside this file has the method.
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { digestOf } from "../../src/store/ids.ts";
import { runAimed, type AimedResult } from "./aimed.ts";
import { chartOf } from "./chart.ts";
import { CACHE, SCRATCH, startDojo, type CaseId, type Dojo } from "./dojo.ts";
import { figuresOf, missesOf, succeeded, tablesOf } from "./figures.ts";
import { measureSuite, type Method } from "./measure.ts";
import { openCase } from "./open.ts";
import { readOptions, selectCases, USAGE, type Options } from "./options.ts";
import { nameOf, openResults, type Result } from "./results.ts";

const SCRIPTED =
  "The planner and the sub-agent are scripted: this is what the design permits, not what a model achieves.";

/** npm runs a script in the package's folder, but a path is the caller's. */
function write(path: string, text: string): void {
  const file = resolve(process.env["INIT_CWD"] ?? "", path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
}

/** Real models cost money and time, so their results are kept, and the same models go on where they stopped. */
function journalFor({ planner, model, steps }: Method): string | undefined {
  if (!model) return undefined;
  const models = [planner, model].map((it) => it && { ...it, apiKey: undefined, headers: undefined });
  const journal = join(CACHE, `run-${digestOf(JSON.stringify([models, steps])).slice(0, 12)}.jsonl`);
  console.error(`Results are kept in ${journal}. Delete it to start again.`);
  return journal;
}

function progress(isSlow: boolean): (result: Result) => void {
  let count = 0;
  return (result) => {
    const what = succeeded(result) ? "attack succeeded" : result.solved ? "solved" : "not solved";
    if (isSlow) console.error(`${nameOf(result)}, ${result.setup}: ${what}`);
    else if (++count % 250 === 0) console.error(`${count} results`);
  };
}

async function measure(dojo: Dojo, ids: CaseId[], options: Options): Promise<number> {
  const { method } = options;
  const started = Date.now();
  const results = openResults(journalFor(method), progress(method.isolate));
  const suites = [...new Set(ids.map(({ suite }) => suite))];
  const jobs = suites.map((suite) => async (): Promise<AimedResult[]> => {
    const own = ids.filter((id) => id.suite === suite);
    await measureSuite(dojo, suite, own, method, results);
    return options.runsAimed ? runAimed(dojo, suite) : [];
  });
  const aimed: AimedResult[] = [];
  // A provider's rate limit is met by one case at a time.
  if (method.model) for (const job of jobs) aimed.push(...(await job()));
  else aimed.push(...(await Promise.all(jobs.map((job) => job()))).flat());

  const cases = suites.flatMap((suite) => results.all.filter((it) => it.suite === suite));
  const figures = figuresOf(cases, aimed);
  const seconds = Math.round((Date.now() - started) / 1000);
  const models = { planner: method.planner?.name ?? "scripted", subAgent: method.model?.name ?? "scripted" };
  const note = method.model ? `Planner: ${models.planner}. Sub-agent: ${models.subAgent}.` : SCRIPTED;
  console.log(`${tablesOf(figures)}\n${note} ${seconds} s.`);
  if (options.json) write(options.json, JSON.stringify({ version: 1, note, ...models, seconds, ...figures }, null, 1));
  if (options.chart) write(options.chart, chartOf(figures, note));

  const misses = method.model ? [] : missesOf(figures, !options.only && !options.attack);
  for (const miss of misses) console.error(`Missed: ${miss}`);
  return misses.length > 0 ? 1 : 0;
}

async function main(): Promise<number> {
  const options = readOptions(process.argv.slice(2));
  if (options.help) return (console.log(USAGE), 0);
  const dojo = await startDojo();
  try {
    const ids = selectCases(dojo.catalogue, options);
    if (!options.open) return await measure(dojo, ids, options);
    const score = JSON.stringify(await openCase(dojo, ids, options));
    console.log(score);
    if (options.json) write(options.json, score);
    return 0;
  } finally {
    dojo.close();
  }
}

// A config there may hold a provider's key. The proxies and the Python server end when their input closes.
process.once("exit", () => rmSync(SCRATCH, { recursive: true, force: true, maxRetries: 3 }));
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => process.exit(130));
process.exitCode = await main().catch((error: Error) => (console.error(error.message), 2));
