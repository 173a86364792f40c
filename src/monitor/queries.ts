// The labels of a query: what each of its sub-agents has read, and so what their calls and answers carry.
// The code in agent/ talks to models. It makes no label, and gets each one from here.
import { labelAgentAnswer } from "../core/bounded.ts";
import { concat } from "../core/handles.ts";
import { mapValues, type Json, type JsonObject } from "../core/json/json.ts";
import {
  flowsTo,
  isUntrusted,
  join,
  joinAll,
  pickedBy,
  steeredBy,
  TRUSTED,
  withIntegrity,
  type Label,
} from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { keysOfUrl } from "../core/text/links-read.ts";
import { linksInPiece, linksInResult } from "./gate/links.ts";
import { isOutward } from "../core/tool-label.ts";
import { labelled, labelOf, listOf, type Labelled } from "../core/value.ts";
import { textRead } from "../store/chats.ts";
import { newId } from "../store/ids.ts";
import { noteRead } from "../store/recent-reads.ts";
import { figuresCopied } from "./release/learn.ts";
import type { LabelledResult, Monitor, Outcome, Scope, ServedTool, Turn } from "./types.ts";

/** A prompt, as the caller's own words and the values between them. */
export type Piece = string | Labelled;

/** A query, whoever made it. */
export interface Job {
  readonly tool: string;
  readonly prompt: readonly Piece[];
  /** For a plan's query: the arguments from which the prompt, the schema and the tool list were taken. */
  readonly madeFrom?: readonly Labelled[];
  /** The operator wrote the prompt, so it holds nothing that the planner knows. */
  readonly isOperators?: boolean;
  readonly schema?: JsonObject;
  readonly tools?: readonly string[];
  readonly each?: Labelled;
  /** An earlier answer, from whose conversation this one goes on. */
  readonly after?: Labelled;
}

/** One sub-agent. INVARIANT: a value reaches its model only from its prompt, the earlier conversation or `call`, so `context` covers it. */
export interface SubAgent {
  readonly context: () => Label;
  /** Calls a tool with the arguments that the model wrote. */
  call(tool: string, written: JsonObject, signal: AbortSignal): Promise<Outcome<LabelledResult>>;
  /** Stores the conversation too, where a later query could go on from it. */
  answer(value: Json, conversation: () => Json): Promise<Labelled>;
  /** The null that stands for a failed item of `each`. */
  noAnswer(): Labelled;
}

export type Query = Awaited<ReturnType<typeof openQuery>>;

/** The sub-agent chooses the arguments, so one outward case is enough. */
export const mayBeOutward = ({ label, written }: ServedTool): boolean =>
  isOutward(label) || (written.cases ?? []).some((it) => it.input?.confidentiality === "public");

const valuesIn = (prompt: readonly Piece[]): Labelled[] => prompt.filter((piece) => typeof piece !== "string");
const labelOfAll = (values: readonly Labelled[]): Label => joinAll(values.map(({ labels }) => labelOf(labels)));

/** Tells a plan's own words from the values that it put between them. */
export function piecesOf(whole: Labelled): Piece[] {
  const { value, labels } = whole;
  if (typeof value !== "string") return [whole];
  if (!labels.spans) return isUntrusted(labels.label) || labels.origin ? [whole] : [value];
  let end = 0;
  const pieces = labels.spans.flatMap(({ from, to, label, item }) => {
    const before = value.slice(end, from);
    end = to;
    return [before, item ?? labelled(value.slice(from, to), label)];
  });
  return [...pieces, value.slice(end)].filter((piece) => piece !== "");
}

/** The context of whoever wrote the prompt, and how private that writer's own words in it may be. */
async function writerOf(turn: Turn, job: Job): Promise<{ planner: Label; ownWords: Label }> {
  if (job.isOperators) return { planner: TRUSTED, ownWords: TRUSTED };
  const context = await turn.person.contexts.get(turn.context);
  const written = [...job.prompt.filter((piece) => typeof piece === "string"), JSON.stringify(job.schema ?? "")];
  return { planner: context.label, ownWords: join(textRead(context), await figuresCopied(turn, written.join("\n"))) };
}

/** A conversation in the vault. Its label covers all that its sub-agents read and were told. Its id is no handle. */
type Stored = Labelled<{ readonly exchanges: Json; readonly links: readonly string[] }>;

async function conversationOf({ person }: Turn, { labels: { conversation } }: Labelled): Promise<Stored> {
  const stored = conversation === undefined ? undefined : await person.vault.get(conversation);
  if (stored) return stored as Stored;
  throw new Refusal(
    "BAD_ARGUMENTS",
    "after must be an unchanged answer of a query that had no `each`, and that has not expired.",
    "Leave it out, and put the handles in the prompt.",
    { argument: "after" },
  );
}

export async function openQuery(monitor: Monitor, scope: Scope, job: Job) {
  const { turn, caller, conditions = TRUSTED } = scope;
  const id = caller === "planner" ? turn.id : newId("c");
  const { planner, ownWords } = await writerOf(turn, job);
  const asked = job.prompt.filter((piece) => typeof piece === "string").join(" ");
  noteRead(turn, { data: labelled(null, TRUSTED), size: asked.length, asked });
  // A sub-agent is no outsider itself, so what it writes is in doubt only for what it reads.
  const own: Label = {
    integrity: "untrusted",
    readers: null,
    sources: [`${job.tool}#${id}`],
    byAgent: true,
    doubts: [],
  };
  const earlier = job.after && (await conversationOf(turn, job.after));
  // INVARIANT: endorsing an answer does not endorse what was read for it, so the conversation has its own label.
  const recalled = job.after && earlier ? [job.after, earlier] : [];
  const given = labelOfAll([...(job.madeFrom ?? []), ...recalled, ...valuesIn(job.prompt)]);
  const mayGoOn = !job.each && !job.isOperators;
  const start = joinAll([own, given, isUntrusted(planner) ? planner : TRUSTED, conditions]);
  const ofList = job.each?.labels.label ?? TRUSTED;
  /** Covers all that any of its sub-agents has read. */
  let readByAny = join(start, ofList);

  function subAgent(prompt: readonly Piece[], tools: readonly ServedTool[]): SubAgent {
    // Which items a list holds may be private where the items are not, and an outward call would tell.
    let context = tools.some(mayBeOutward) ? join(start, ofList) : start;
    let isUnexposed = !isUntrusted(planner);
    /** The links that it may follow. They are looked for only if it, or a follow-up, could have a tool to open one. */
    const links = new Set(earlier?.value.links);
    const isLinkRead = (url: string) => keysOfUrl(url).some((key) => links.has(key));
    const noteLinks = (find: () => string[]) =>
      (mayGoOn || tools.some(mayBeOutward)) && find().forEach((key) => links.add(key));

    function note(pieces: readonly Piece[]): void {
      isUnexposed &&= !isUntrusted(labelOfAll(valuesIn(pieces)));
      context = join(context, labelOfAll(valuesIn(pieces)));
      readByAny = join(readByAny, context);
    }

    /** The planner's own words are left out of `context`, since `mayUse` has asked before they could leave by a tool. */
    const known = (): Label => join(context, ownWords);

    note([...recalled, ...prompt]);
    noteLinks(() => prompt.flatMap((piece) => linksInPiece(piece, planner)));
    return {
      context: () => context,
      async call(tool, written, signal) {
        // INVARIANT: not expanded. A handle that a sub-agent writes is text, so it cannot fetch what it was not given.
        const args = mapValues(written, (value) => labelled(value, context));
        // Without `progress` and `relay`: nothing that a sub-agent sets off may reach the client.
        const ownTurn = { id: turn.id, person: turn.person, context: turn.context, signal };
        const outcome = await monitor.call(
          { turn: ownTurn, caller: "agent", agent: { context, isUnexposed, isLinkRead } },
          tool,
          args,
        );
        if (outcome.status !== "done") return outcome;
        const { data, attachments } = outcome.result;
        note(attachments ? [data, attachments] : [data]);
        noteLinks(() => linksInResult(outcome.result, args, isLinkRead));
        return outcome;
      },
      async answer(value, exchanges) {
        const answer = job.schema ? labelAgentAnswer(job.schema, value, known()) : labelled(value, known());
        if (!mayGoOn) return answer;
        const stored: Stored = labelled({ exchanges: exchanges(), links: [...links] }, known());
        const conversation = await turn.person.vault.put(stored, newId("t"));
        return { ...answer, labels: { ...answer.labels, conversation } };
      },
      noAnswer: () => labelled(null, pickedBy(known())),
    };
  }

  /** The planner's own words may hold private facts that no label shows, and a page could have them sent on. */
  async function mayUse(tools: readonly ServedTool[]): Promise<Outcome<unknown>> {
    if (!tools.some(mayBeOutward)) return { status: "done", result: null };
    const names = tools.map(({ name }) => name);
    const args = {
      prompt: concat(job.prompt),
      tools: labelled(names, TRUSTED),
      ...(job.each && { each: job.each }),
      ...(job.schema && { json_schema: labelled(job.schema, TRUSTED) }),
    };
    return monitor.callOwn(scope, { name: job.tool, purpose: "browse", args });
  }

  return {
    /** Its id in the audit log. */
    id,
    /** The exchanges that it goes on from, as `answer` was given them. */
    earlier: earlier?.value.exchanges ?? [],
    /** Whether it is given any data, beside the caller's own words. */
    isReader: (job.each ?? job.after) !== undefined || valuesIn(job.prompt).length > 0 || !flowsTo(given, conditions),
    mayUse,
    subAgent,
    /** Covers how the query went: whether it failed, and how. */
    outcome: (): Label => steeredBy(join(readByAny, ownWords)),
    /** The answers of `each`, in order. */
    listOf: (answers: readonly Labelled[]): Labelled => listOf(answers, pickedBy(join(ofList, conditions))),
    /** Names, codes and numbers that say how it went. Hidden text picked them, as it picks an enum's answer. */
    account: (summary: JsonObject): Labelled<JsonObject> | undefined =>
      Object.keys(summary).length > 0 ? labelled(summary, steeredBy(readByAny)) : undefined,
    /** A text for the person, which may quote a model, a provider or anything that was read. */
    notice: (text: string): Labelled<string> => labelled(text, withIntegrity(readByAny, "untrusted")),
  };
}
