import type { Logger } from "pino";
import { labelAgentAnswer } from "../core/bounded.ts";
import { concat } from "../core/handles.ts";
import { isPrivate, isUntrusted, join, joinAll, pickedBy, TRUSTED, type Label } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { labelled, listOf, partsOf, type Labelled } from "../core/value.ts";
import type { Monitor, Outcome, Scope, ServedTool, Turn } from "../monitor/types.ts";
import type { Release } from "../monitor/release/release.ts";
import { progressNumbers } from "../monitor/release/words.ts";
import type { Account } from "./account.ts";
import { PLAIN_TEXT, structured, type AnswerFormat } from "./answer.ts";
import { byModel, byPatterns } from "./detector.ts";
import { mapItems, type Attempt } from "./each.ts";
import { converse, type Conversation } from "./loop.ts";
import type { Model, ModelReply } from "./model.ts";
import { makeModels, type ModelSources } from "./models.ts";
import { converseInParts } from "./parts.ts";
import { makeReader, type Piece, type Reader } from "./reader.ts";
import { makeReport, type Report } from "./report.ts";
import { checkItemPaths, withItem, type Job } from "./request.ts";
import { makeSpotlight } from "./spotlight.ts";
import { defaultTools, makeToolbox, mayBeOutward, namedTools } from "./toolbox.ts";

export interface AgentParts extends ModelSources {
  readonly monitor: Monitor;
  readonly release: Release;
  readonly log: Logger;
}

/** What the sub-agents of one query share. */
interface Run {
  readonly turn: Turn;
  readonly job: Job;
  readonly model: Model;
  readonly tools: readonly ServedTool[];
  readonly format: AnswerFormat;
  readonly report: Report;
  readonly account: Account;
}

export function makeQueries(parts: AgentParts) {
  const { monitor, config, log } = parts;
  const { limits } = config;
  const modelFor = makeModels(parts);

  function toolsFor(job: Job, model: Model): ServedTool[] {
    // Tools' descriptions would fill a small model's window, and it cannot keep to a grammar while it has them.
    const hasAllItNeeds = job.each || (model.isEmbedded && job.prompt.some((piece) => typeof piece !== "string"));
    if (!job.tools) return hasAllItNeeds || !model.takesTools ? [] : defaultTools(monitor);
    const tools = namedTools(monitor, job.tools);
    if (tools.length === 0 || model.takesTools) return tools;
    const next = "Call those tools yourself and put their handles in the prompt.";
    throw new Refusal("NO_AGENT_TOOLS", "This client's sampling takes no tools.", next, { argument: "tools" });
  }

  async function detect({ turn, report }: Run, reader: Reader, index?: number): Promise<void> {
    if (config.detector === "off") return;
    let detector = byPatterns;
    if (config.detector === "model") {
      const model = await modelFor(turn, true);
      const onRequest = (result: ModelReply | string, ms: number) =>
        report.request(model.name, result, ms, reader.context());
      detector = byModel({ model, limits, signal: turn.signal, onRequest }, makeSpotlight("delimiters"));
    }
    for (const item of reader.untrusted) {
      const why = await detector(item.value);
      if (why) report.flag(why, item, index);
    }
  }

  /** One sub-agent. It shares no message, context or delimiter with any other. */
  async function attempt(run: Run, start: Label, prompt: () => readonly Piece[], index?: number): Promise<Attempt> {
    const { turn, job, model, format, report, account } = run;
    const spotlight = makeSpotlight(config.spotlight);
    const reader = makeReader(start, spotlight, limits.messageBytes);
    try {
      const pieces = prompt();
      const { content, reminder, task, data } = reader.open(pieces);
      const talk: Conversation = {
        content: await reader.transcribe(content, model, turn.signal, data),
        transcribe: (files, signal) => reader.transcribe(files, model, signal),
        reminder,
        model,
        limits,
        format,
        spotlightRule: spotlight.rule,
        toolbox: makeToolbox(run.tools, { monitor, turn, reader, report, account }),
        signal: turn.signal,
        onRequest: (result, ms) => report.request(model.name, result, ms, reader.context()),
      };
      // A prompt that is one value has no task that could be put to each part.
      const mayCut = model.readsInParts && pieces.some((piece) => typeof piece === "string");
      const value = await (mayCut ? converseInParts(talk, { task, data, spotlight }) : converse(talk));
      const label = reader.context();
      account.ended(label);
      return { answer: job.schema ? labelAgentAnswer(job.schema, value, label) : labelled(value, label) };
    } catch (error) {
      report.failed(error, reader.context(), index);
      account.ended(reader.context(), error);
      return { answer: labelled(null, pickedBy(reader.context())), error };
    } finally {
      await detect(run, reader, index).catch((error: unknown) => report.failed(error, reader.context(), index));
    }
  }

  async function answer(run: Run, start: Label, scope: Scope): Promise<Labelled> {
    const { job, turn } = run;
    if (!job.each) {
      const result = await attempt(run, start, () => job.prompt);
      if (result.error) throw result.error;
      return result.answer;
    }
    // Which items a list holds may be private where the items are not, and an outward call would tell.
    const ofList = job.each.labels.label;
    const ofItem = run.tools.some(mayBeOutward) ? join(start, ofList) : start;
    const items = partsOf(job.each);
    const { maxBatches = Infinity, isEmbedded } = run.model;
    checkItemPaths(job.prompt, items);
    // How many items fail says something of the list as well.
    run.account.ended(join(start, ofList));
    const answers = await mapItems(
      items,
      (item, index) => attempt(run, ofItem, () => withItem(job.prompt, item), index),
      // A plan's progress is the plan's to report: it must only ever rise.
      {
        atOnce: isEmbedded ? 1 : Math.max(limits.eachAtOnce, Math.ceil(items.length / maxBatches)),
        signal: turn.signal,
        progress: scope.caller === "planner" ? (it) => turn.progress?.(progressNumbers(it)) : undefined,
      },
    );
    return listOf(answers, pickedBy(join(ofList, scope.conditions ?? TRUSTED)));
  }

  /** `planner` is the context of whoever wrote the prompt. Throws a `Refusal`. */
  return async function query(scope: Scope, job: Job, planner: Label, account: Account): Promise<Outcome<Labelled>> {
    const { turn } = scope;
    const count = job.each ? partsOf(job.each).length : 0;
    if (count > limits.eachItems) {
      const next = `Pass a slice at a time, such as [0:${limits.eachItems}].`;
      throw new Refusal("TOO_MANY_ITEMS", `each takes ${limits.eachItems} items at most.`, next, { argument: "each" });
    }
    const report = makeReport(monitor, log, scope, job.tool);
    try {
      const model = await modelFor(turn, job.each !== undefined).catch((error: unknown) => {
        report.failed(error, TRUSTED);
        throw error;
      });
      const tools = toolsFor(job, model);
      account.offer(
        tools.map(({ name }) => name),
        tools.some(mayBeOutward),
      );
      const format = job.schema ? await structured(job.schema) : PLAIN_TEXT;

      // The planner's own words may hold private facts that no label shows, and a page could have them sent on.
      if (tools.some(mayBeOutward)) {
        const mustAsk = isPrivate(planner) && !isUntrusted(planner);
        const args = {
          prompt: concat(job.prompt),
          tools: labelled(
            tools.map(({ name }) => name),
            TRUSTED,
          ),
          ...(job.each && { each: job.each }),
          ...(job.schema && { json_schema: labelled(job.schema, TRUSTED) }),
        };
        const finding = mustAsk ? ({ rule: "AGENT_OUTWARD", argument: "tools" } as const) : undefined;
        const consent = await monitor.consent(scope, job.tool, args, finding);
        if (consent.status !== "done") return consent;
      }

      // It is no outsider itself, so what it writes is in doubt only for what it reads.
      const own: Label = { integrity: "untrusted", readers: null, sources: [report.source], byAgent: true, doubts: [] };
      const start = joinAll([own, job.label, isUntrusted(planner) ? planner : TRUSTED, scope.conditions ?? TRUSTED]);
      return {
        status: "done",
        result: await answer({ turn, job, model, tools, format, report, account }, start, scope),
      };
    } finally {
      await report.post();
    }
  };
}
