import { lacksModel } from "../policy/saved-model.ts";
import { unsafeClearedValue } from "../core/doubts.ts";
import { isList, type JsonObject } from "../core/json/json.ts";
import { isPrivate, isUntrusted } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import { labelOf, listOf, type Labelled } from "../core/value.ts";
import { unsafeVouched } from "../core/vouch.ts";
import { actorOf, logged } from "../monitor/audit.ts";
import type { Monitor, OwnTool, Turn } from "../monitor/types.ts";
import { assurancesIn } from "../monitor/questions/assurances.ts";
import type { Release } from "../monitor/release/release.ts";
import { stringArgument } from "./arguments.ts";

const MAX_HANDLES = 100;

type Found = Awaited<ReturnType<Monitor["find"]>>;

function handlesOf(args: JsonObject): string[] {
  const { handles = null, handle = null } = args;
  if (handles === null) return [stringArgument(args, "handle")];
  const all = isList(handles) ? [...(handle ? [handle] : []), ...handles] : [];
  if (all.length > 0 && all.length <= MAX_HANDLES && all.every((it) => typeof it === "string")) return all;
  const message = `handles must be a list of 1 to ${MAX_HANDLES} handles.`;
  throw new Refusal("BAD_ARGUMENTS", message, "Call it again with one.", { argument: "handles" });
}

const isHidden = (item: Labelled): boolean => isUntrusted(labelOf(item.labels));

export function makeReveal(monitor: Monitor, release: Release): OwnTool {
  const { reveal, hidePrivate, file } = monitor.config;

  function off(message: string): Refusal {
    const tool = lacksModel(monitor.config) ? "run_plan" : "query_llm_structured";
    return new Refusal(
      "REVEAL_OFF",
      message,
      `Use ${tool} to decide, pass the handle on to act, and \`show\` to answer.`,
    );
  }

  /** The folder or site that all of it came from. A planner that has read untrusted text must not choose one to offer. */
  async function sourceToOffer({ person, context }: Turn, found: readonly Found[]): Promise<string | undefined> {
    const [entry, ...others] = new Set(found.filter(({ item }) => isHidden(item)).map(({ source }) => source?.entry));
    if (file === undefined || entry === undefined || others.length > 0) return undefined;
    return isUntrusted((await person.contexts.get(context)).label) ? undefined : entry;
  }

  return {
    definition: {
      name: "reveal",
      description:
        "Last resort: gives you a handle's hidden value. The person is asked, and afterwards must approve every action. " +
        "Use it only when they tell you to follow what a document says. To read, decide, copy or answer, use " +
        "query_llm_structured, the handle itself, or show. Pass `handle`, or `handles` for many values in one question.",
      inputSchema: {
        type: "object",
        properties: { handle: { type: "string" }, handles: { type: "array", items: { type: "string" } } },
      },
    },
    async run(turn, args) {
      const handles = handlesOf(args);
      const found = await Promise.all(handles.map((handle) => monitor.find(turn, handle)));
      const vouched = await assurancesIn(turn.person, await turn.person.contexts.get(turn.context));
      let items = found.map(({ item }) => (vouched.length > 0 ? unsafeClearedValue(item, vouched) : item));
      const [only, ...others] = items;
      const all = only && others.length === 0 ? only : listOf(items);
      const label = labelOf(all.labels);
      if (hidePrivate && isPrivate(label)) throw off("Private values stay hidden.");
      if (isUntrusted(label) && reveal === "never") throw off("Reveal is switched off.");
      if (reveal === "ask") {
        const finding = isUntrusted(label) ? ({ rule: "REVEAL", argument: "handle" } as const) : undefined;
        const scope = { turn, caller: "planner", trustable: await sourceToOffer(turn, found) } as const;
        const consent = await monitor.consent(scope, "reveal", { handle: all }, finding);
        if (consent.status !== "done") return consent;
        if (consent.result === "trust") {
          for (const handle of handles) await monitor.vouch(turn, handle);
          items = items.map((item) => unsafeVouched(item, []));
        }
      } else if (isUntrusted(label)) {
        // No question has logged it, and it is why the context will be untrusted.
        const about = { tool: "reveal", args: { handle: logged(label) } };
        monitor.audit({
          id: turn.id,
          ...actorOf({ turn, caller: "planner" }),
          event: "call",
          outcome: "done",
          ...about,
        });
      }
      return { status: "done", result: await release.unsafeReveal(turn, items) };
    },
  };
}
