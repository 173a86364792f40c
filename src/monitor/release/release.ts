// The one way from a labelled value to the planner.
import { lacksModel } from "../../policy/saved-model.ts";
import type { Config } from "../../policy/schema.ts";
import { handleFor, type Step } from "../../core/handles.ts";
import { sizeOf, type Json, type JsonObject } from "../../core/json/json.ts";
import type { Label } from "../../core/label.ts";
import { fromPick, fromReading, type Learned } from "../../core/learned.ts";
import type { PinnedNames } from "../../core/outline.ts";
import type { Refusal } from "../../core/refusal.ts";
import type { Marked } from "../../core/result/own-parts.ts";
import { labelOf, listOf, type Labelled } from "../../core/value.ts";
import { mayShow, view, type Viewed } from "../../core/view.ts";
import { noteRead } from "../../store/recent-reads.ts";
import { actorOf, logged } from "../audit.ts";
import { recordSteeredRead } from "../gate/steering.ts";
import type { Audit, LabelledResult, Turn } from "../types.ts";
import type { Progress } from "../upstream-types.ts";
import { factsOf, worded } from "./about.ts";
import type { ForPlanner } from "./for-planner.ts";
import { learn, type Planner } from "./learn.ts";
import { withMarksTold } from "./marked.ts";
import { revealed } from "./revealed.ts";
import { seal } from "./seal.ts";
import { jsonResult, progressNumbers, type Result } from "./words.ts";

export type { Planner };

export interface ViewRequest extends Pick<Viewed, "isFromServer" | "facts" | "pinnedNames"> {
  /** The tool that gave the value, for the audit log. */
  readonly tool?: string;
  /** How many items of a list to show, where the default is too few. */
  readonly items?: number;
  /** Where the value is stored already. */
  readonly stored?: { readonly id: string; readonly steps: readonly Step[] };
  /** The id under which all of it has just been stored. */
  readonly keptAs?: string | undefined;
  readonly marked?: Marked | undefined;
}

/** INVARIANT: the context is raised, on disk, before what it covers goes out. Everything below ends here. */
async function release<T>(to: Planner, learned: Learned, content: T, reveal?: string): Promise<ForPlanner<T>> {
  await learn(to, learned, reveal);
  return seal(content);
}

/** The planner is about to read text by a way that the proxy cannot hide, such as a client's own tool. */
export const readsUnhidden = (to: Planner, label: Label): Promise<unknown> => learn(to, fromReading(label));

export function makeRelease(config: Config, audit: Audit) {
  const { limits, hidePrivate } = config;
  /** No schema has bounded such a value, so anything short of trusted is hidden. */
  const passesWhole = (label: Label): boolean => label.integrity === "trusted" && mayShow(label, hidePrivate);

  async function keep(turn: Turn, item: Labelled, tool = "present", keptAs?: string): Promise<string> {
    const handle = keptAs ?? (await turn.person.vault.put(item));
    const about = { tool, handle, result: logged(labelOf(item.labels)) };
    audit({ id: turn.id, ...actorOf({ turn, caller: "planner" }), event: "value", outcome: "done", ...about });
    return handle;
  }

  async function viewOf(turn: Turn, item: Labelled, request: ViewRequest = {}): Promise<ForPlanner> {
    const { stored, items = limits.viewItems, isFromServer, facts, pinnedNames } = request;
    const id = stored?.id ?? (await keep(turn, item, request.tool, request.keptAs));
    const { shown, learned } = view(
      { items, hidePrivate },
      { id, item, at: stored?.steps, isFromServer, facts, pinnedNames },
    );
    if (!isFromServer) noteRead(turn, { data: item, size: sizeOf(item.value) });
    if (!isFromServer && learned.label.integrity !== "trusted") await recordSteeredRead(config, turn);
    const seen = await release(turn, learned, worded(shown));
    if (!request.marked || !shown.hidesAny) return seen;
    const ofList = (list: Labelled, all: number) =>
      viewOf(turn, list, { tool: request.tool, isFromServer, items: all });
    return withMarksTold(seen, item, request.marked, ofList);
  }

  async function besides(turn: Turn, { attachments, blocks, error, tool }: LabelledResult): Promise<JsonObject> {
    if (error) {
      const orAsk = lacksModel(config) ? "" : ", or ask query_llm_structured what kind of error it is";
      const next = `Its text is hidden: \`show\` it to the person${orAsk}.`;
      return { code: error, message: "The server reported an error.", next };
    }
    if (!blocks || !attachments) return blocks ? { blocks: blocks.slice(0, limits.viewItems) } : {};
    const id = await keep(turn, attachments, tool);
    return {
      attachments: blocks.slice(0, limits.viewItems).map((type, at) => ({ type, handle: handleFor(id, `[${at}]`) })),
    };
  }

  return {
    passesWhole,

    /** Stores a value, and gives its structure, what may be shown of it, and handles for the rest. */
    view: viewOf,

    /** The value itself, if all of it is trusted. */
    async whole<T extends Json>(to: Planner, item: Labelled<T>): Promise<ForPlanner<T> | undefined> {
      const label = labelOf(item.labels);
      return passesWhole(label) ? release(to, fromReading(label), item.value) : undefined;
    },

    /** Stores a value, and gives the handle to it or to one of its items. */
    async hide({ person }: Pick<Planner, "person">, item: Labelled) {
      const id = await person.vault.put(item);
      return (index?: number) => seal(handleFor(id, index === undefined ? "" : `[${index}]`));
    },

    /** A tool's result: as it came where that is allowed, and otherwise as a view. */
    async result(turn: Turn, result: LabelledResult, pinnedNames?: PinnedNames): Promise<Result> {
      const { verbatim, tool, error } = result;
      if (verbatim && passesWhole(verbatim.label)) {
        const { text } = fromReading(verbatim.echoes ?? verbatim.label);
        return release(turn, { text, label: verbatim.label, figures: [] }, verbatim.result);
      }
      const more = await besides(turn, result);
      const seen = await viewOf(turn, result.data, {
        tool,
        isFromServer: true,
        facts: factsOf(result),
        marked: result.marked,
        pinnedNames: error ? undefined : pinnedNames,
        keptAs: result.stored,
      });
      // It says no more than the lack of an error does.
      const ok: JsonObject = result.facts?.ok === "implied" ? { ok: true } : {};
      return jsonResult(seal<JsonObject>(Object.assign(ok, seen, more)), error !== undefined);
    },

    /** Passes on a call's progress. Its text passes only where a result with this label would. */
    async progress(turn: Turn, result: Label): Promise<((progress: Progress) => void) | undefined> {
      const { progress } = turn;
      if (!progress) return undefined;
      if (!passesWhole(result)) return (it) => progress(progressNumbers(it));
      await readsUnhidden(turn, result);
      return (it) => progress(seal(it));
    },

    /** A refusal whose code, line or list of calls depends on data with this label. */
    refusal: (to: Planner, dependsOn: Label, refusal: Refusal) => release(to, fromPick(dependsOn), refusal),

    /** The values whatever their labels, for `reveal` alone. */
    unsafeReveal: (to: Turn, items: readonly Labelled[]): Promise<Result> =>
      release(to, fromReading(labelOf(listOf(items).labels)), { content: items.flatMap(revealed) }, to.id),
  };
}

export type Release = ReturnType<typeof makeRelease>;
