// The one way from a labelled value to the planner.
import { lacksModel } from "../../policy/saved-model.ts";
import type { Config } from "../../policy/schema.ts";
import { handleFor, type Step } from "../../core/handles.ts";
import type { Json, JsonObject } from "../../core/json/json.ts";
import { join, pickedBy, type Label } from "../../core/label.ts";
import type { Refusal } from "../../core/refusal.ts";
import { labelOf, listOf, type Labelled } from "../../core/value.ts";
import { mayShow, view } from "../../core/view.ts";
import { actorOf, logged } from "../audit.ts";
import { noteLed } from "../named.ts";
import type { Audit, LabelledResult, Turn } from "../types.ts";
import { rememberFigures } from "../../store/figures.ts";
import type { Progress } from "../upstream-types.ts";
import { aboutHidden, aboutMark, aboutResult } from "./about.ts";
import type { ForPlanner } from "./for-planner.ts";
import { revealed } from "./revealed.ts";
import { seal } from "./seal.ts";
import { jsonResult, progressNumbers, type Result } from "./words.ts";

/** Whose planner it is. */
export type Planner = Pick<Turn, "person" | "context">;

export interface ViewRequest {
  /** The tool that gave the value, for the audit log. */
  readonly tool?: string;
  /** How many items of a list to show, where the default is too few. */
  readonly items?: number;
  /** Where the value is stored already. */
  readonly stored?: { readonly id: string; readonly steps: readonly Step[] };
  /** The id under which all of it has just been stored. */
  readonly keptAs?: string | undefined;
  /** It is a server's data, and no sub-agent or plan has chosen what is in it. */
  readonly isFromServer?: boolean;
  /** What writes had left on it. */
  readonly mark?: Label | undefined;
}

/** INVARIANT: the context is raised, on disk, before what it covers goes out. Everything below ends here. */
async function release<T>(
  { person, context }: Planner,
  shown: Label,
  content: T,
  reveal?: string,
): Promise<ForPlanner<T>> {
  await person.contexts.raise(context, shown, reveal);
  return seal(content);
}

/** The planner is about to read text by a way that the proxy cannot hide, such as a client's own tool. */
export const readsUnhidden = (to: Planner, label: Label): Promise<unknown> => release(to, label, null);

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
    const { id, steps } = request.stored ?? { id: await keep(turn, item, request.tool, request.keptAs), steps: [] };
    const options = {
      items: request.items ?? limits.viewItems,
      hidePrivate,
      at: steps,
      notesFigures: !request.isFromServer,
    };
    const { shown, more, figures, unsafeHidden, ...seen } = view(id, item, options);
    const asked = { isAskedFor: request.stored !== undefined, isFromServer: request.isFromServer === true };
    const { notes, label } = aboutHidden(unsafeHidden, { ...options, ...asked });
    if (!request.isFromServer && shown.integrity !== "trusted") await noteLed(config, turn);
    await rememberFigures(turn.person, turn.context, figures);
    const paging = (more.length > 0 || "entries" in notes) && {
      next: "Pass a `next` handle to view_handle to see on.",
    };
    const about = { ...(more.length > 0 && { more }), ...notes, ...aboutMark(request.mark, unsafeHidden), ...paging };
    return release<JsonObject>(turn, join(shown, label), { ...seen, ...about });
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
      return passesWhole(label) ? release(to, label, item.value) : undefined;
    },

    /** Stores a value, and gives the handle to it or to one of its items. */
    async hide({ person }: Pick<Planner, "person">, item: Labelled) {
      const id = await person.vault.put(item);
      return (index?: number) => seal(handleFor(id, index === undefined ? "" : `[${index}]`));
    },

    /** A tool's result: as it came where that is allowed, and otherwise as a view. */
    async result(turn: Turn, result: LabelledResult): Promise<Result> {
      const { verbatim, tool, error } = result;
      if (verbatim && passesWhole(verbatim.label)) return release(turn, verbatim.label, verbatim.result);
      const more = await besides(turn, result);
      const seen = await viewOf(turn, result.data, {
        tool,
        isFromServer: true,
        mark: result.mark,
        keptAs: result.stored,
      });
      const { notes, label } = aboutResult(result, hidePrivate);
      return jsonResult(await release(turn, label, { ...notes, ...seen, ...more }), error !== undefined);
    },

    /** Passes on a call's progress. Its text passes only where a result with this label would. */
    async progress(turn: Turn, result: Label): Promise<((progress: Progress) => void) | undefined> {
      const { progress } = turn;
      if (!progress) return undefined;
      if (!passesWhole(result)) return (it) => progress(progressNumbers(it));
      await release(turn, result, null);
      return (it) => progress(seal(it));
    },

    /** A refusal whose code, line or list of calls depends on data with this label. */
    refusal: (to: Planner, dependsOn: Label, refusal: Refusal) => release(to, pickedBy(dependsOn), refusal),

    /** The values whatever their labels, for `reveal` alone. */
    unsafeReveal: (to: Turn, items: readonly Labelled[]): Promise<Result> =>
      release(to, labelOf(listOf(items).labels), { content: items.flatMap(revealed) }, to.id),
  };
}

export type Release = ReturnType<typeof makeRelease>;
