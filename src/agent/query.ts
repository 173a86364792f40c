import type { Logger } from "pino";
import { Refusal } from "../core/refusal.ts";
import { partsOf, type Labelled } from "../core/value.ts";
import { words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";
import { type Job, type Piece, type Query, type SubAgent } from "../monitor/queries.ts";
import type { Monitor, Outcome, Scope, ServedTool, Turn } from "../monitor/types.ts";
import type { Release } from "../monitor/release/release.ts";
import { progressNumbers } from "../monitor/release/words.ts";
import type { Account } from "./account.ts";
import { PLAIN_TEXT, structured, type AnswerFormat } from "./answer.ts";
import { byModel, byPatterns } from "./detector.ts";
import { mapItems, type Attempt } from "./each.ts";
import type { Model, ModelReply } from "./model.ts";
import { makeModels, type ModelSources } from "./models.ts";
import { ask } from "./question.ts";
import { makeReader, type Reader } from "./reader.ts";
import { makeReport, type Report } from "./report.ts";
import { checkItemPaths, withItem } from "./request.ts";
import { fromStored, toStored, type Exchange } from "./sources.ts";
import { idUnder, makeSpotlight, newKey } from "./spotlight.ts";
import { defaultTools, makeToolbox, namedTools } from "./toolbox.ts";

export interface AgentParts extends ModelSources {
  readonly monitor: Monitor;
  readonly release: Pick<Release, "view">;
  readonly log: Logger;
}

/** What the sub-agents of one query share. */
interface Run {
  readonly turn: Turn;
  readonly job: Job;
  readonly query: Query;
  readonly model: Model;
  readonly tools: readonly ServedTool[];
  readonly format: AnswerFormat;
  readonly report: Report;
  readonly account: Account;
  /** The conversation that `after` names. */
  readonly earlier: readonly Exchange[];
  readonly key: string;
}

const KEY_RECORD = "agent/prompt-key";

/** The person's own secret, from which the ids in their prompts are made. It lasts, so that their prefixes do. */
async function promptKey({ person: { records } }: Turn): Promise<string> {
  const key = await records.get<string>(KEY_RECORD);
  return key ?? (await records.update<string>(KEY_RECORD, (old) => old ?? newKey())) ?? newKey();
}

const cacheIdOf = ({ key }: Run): string => idUnder(`cache ${key}`, "");

export function makeQueries(parts: AgentParts) {
  const { monitor, config, log } = parts;
  const { limits } = config;
  const modelFor = makeModels(parts);

  function toolsFor(job: Job, { isReader }: Query, model: Model): ServedTool[] {
    // Text that a sub-agent is given could send it to fetch private data, and to signal that in its answer.
    if (!job.tools) return isReader || !model.takesTools ? [] : defaultTools(monitor);
    const tools = namedTools(monitor, job.tools);
    if (tools.length === 0 || model.takesTools) return tools;
    const next = "Call those tools yourself and put their handles in the prompt.";
    throw new Refusal("NO_AGENT_TOOLS", "This client's sampling takes no tools.", next, { argument: "tools" });
  }

  async function detect(run: Run, subAgent: SubAgent, reader: Reader, index?: number): Promise<void> {
    const { turn, report } = run;
    if (config.detector === "off") return;
    let detector = byPatterns;
    if (config.detector === "model") {
      const model = await modelFor(turn, true);
      const onRequest = (result: ModelReply | string, ms: number) =>
        report.request(model.name, result, ms, subAgent.context());
      detector = byModel(
        { model, limits, cacheId: cacheIdOf(run), signal: turn.signal, onRequest },
        makeSpotlight("delimiters"),
      );
    }
    for (const item of reader.untrusted) {
      const why = await detector(item.text);
      if (why) report.flag(why, item, index);
    }
  }

  function failed({ report, account }: Run, subAgent: SubAgent, error: unknown, index?: number): Attempt {
    report.failed(error, index);
    account.failed(error);
    return { answer: subAgent.noAnswer(), error };
  }

  /** One sub-agent. It sees nothing of the others in its query. */
  async function attempt(run: Run, pieces: readonly Piece[], index?: number): Promise<Attempt> {
    const { turn, job, model, format, report, account, earlier } = run;
    const subAgent = run.query.subAgent(pieces, run.tools);
    const spotlight = makeSpotlight(config.spotlight, run.key);
    const reader = makeReader(subAgent.context, spotlight, limits.messageBytes, earlier);
    try {
      const opening = reader.open(pieces, (value) => job.prompt.includes(value));
      const talk = {
        model,
        limits,
        format,
        cacheId: cacheIdOf(run),
        toolbox: makeToolbox(run.tools, {
          monitor,
          subAgent,
          reader,
          report,
          account,
          task: job.tools ? undefined : opening.task,
        }),
        signal: turn.signal,
        onRequest: (result: ModelReply | string, ms: number) =>
          report.request(model.name, result, ms, subAgent.context()),
      };
      // A prompt that is one value has no task that could be put to each part.
      const mayCut = model.readsInParts === true && pieces.some((piece) => typeof piece === "string");
      const { value, conversation } = await ask(talk, { reader, spotlight, earlier, opening, mayCut });
      return { answer: await subAgent.answer(value, () => toStored(conversation)) };
    } catch (error) {
      return failed(run, subAgent, error, index);
    } finally {
      await detect(run, subAgent, reader, index).catch((error: unknown) => report.failed(error, index));
    }
  }

  async function attemptItem(run: Run, item: Labelled, index: number): Promise<Attempt> {
    try {
      return await attempt(run, withItem(run.job.prompt, item), index);
    } catch (error) {
      // The item lacks a part that the prompt names.
      return failed(run, run.query.subAgent([item], []), error, index);
    }
  }

  async function answer(run: Run, scope: Scope): Promise<Labelled> {
    const { job, turn } = run;
    if (!job.each) {
      const result = await attempt(run, job.prompt);
      if (result.error) throw result.error;
      return result.answer;
    }
    const items = partsOf(job.each);
    const { maxBatches = Infinity, isEmbedded } = run.model;
    checkItemPaths(job.prompt, items);
    const answers = await mapItems(
      items,
      (item, index) => attemptItem(run, item, index),
      // A plan's progress is the plan's to report: it must only ever rise.
      {
        atOnce: isEmbedded ? 1 : Math.max(limits.eachAtOnce, Math.ceil(items.length / maxBatches)),
        signal: turn.signal,
        progress: scope.caller === "planner" ? (it) => turn.progress?.(progressNumbers(it)) : undefined,
      },
    );
    return run.query.listOf(answers);
  }

  /** Throws a `Refusal`. */
  return async function runQuery(scope: Scope, job: Job, query: Query, account: Account): Promise<Outcome<Labelled>> {
    const { turn } = scope;
    const count = job.each ? partsOf(job.each).length : 0;
    if (count > limits.eachItems) {
      const next = words`Pass a slice at a time, such as [0:${fromSetup(limits.eachItems)}].`;
      throw new Refusal("TOO_MANY_ITEMS", words`each takes ${fromSetup(limits.eachItems)} items at most.`, next, {
        argument: "each",
      });
    }
    const report = makeReport(monitor, log, scope, query, job.tool);
    try {
      const model = await modelFor(turn, job.each !== undefined).catch((error: unknown) => {
        report.failed(error);
        throw error;
      });
      const tools = toolsFor(job, query, model);
      account.offer(tools.map(({ name }) => name));
      const format = job.schema ? await structured(job.schema) : PLAIN_TEXT;

      const consent = await query.mayUse(tools);
      if (consent.status !== "done") return consent;
      const [earlier, key] = [fromStored(query.earlier), await promptKey(turn)];
      const run = { turn, job, query, model, tools, format, report, account, earlier, key };
      return { status: "done", result: await answer(run, scope) };
    } finally {
      await report.post();
    }
  };
}
