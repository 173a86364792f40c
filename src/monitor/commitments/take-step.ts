// The planner's own calls to a server's tool, which may be steps that it has committed to.
import { isStep } from "../../core/allowances/steps.ts";
import type { JsonObject } from "../../core/json/json.ts";
import type { Labelled } from "../../core/value.ts";
import { chatStatesOf, type StoredChat } from "../../store/chat-states.ts";
import { idOf } from "../../store/contexts.ts";
import { foresee } from "../gate/dry-run.ts";
import { pinnedNamesFor } from "../release/pinned-names.ts";
import type { Release } from "../release/release.ts";
import { asAllowed } from "../release/words.ts";
import type { Intended, LabelledResult, Monitor, Outcome, Reply, Scope, Turn } from "../types.ts";
import { askAboutJob, asksTwice, restOfJob } from "./job.ts";

/** The chat once the person has allowed the job whose question is stored as `job`. */
const withJobAllowed = (chat: StoredChat, job: string): StoredChat => ({
  ...chat,
  allowances: chat.allowances.map((it) =>
    it.step && it.detail === job ? { ...it, passes: it.step.wouldPass, detail: undefined } : it,
  ),
});

/** Where this step asks and a later one may, one question about the rest of the job takes the place of them all. */
async function askAboutRest(monitor: Monitor, call: Intended, job: string): Promise<Outcome<unknown> | undefined> {
  const { turn } = call.scope;
  // A call that cannot be judged is refused when it is made, in its own words.
  const [now] = await foresee(monitor, [call]).catch(() => []);
  const taken = now?.decision.ifAllowed?.length ?? 0;
  if (now?.verdict !== "ask" || taken === 0) return undefined;
  const rest = now.loaded.snapshot.chat.allowances.filter(isStep).slice(taken - 1);
  if (!asksTwice(rest)) return undefined;
  const [then] = await foresee(monitor, [call], (it) => ({ ...it, chat: withJobAllowed(it.chat, job) }));
  const shown = then?.verdict === "allow" && ((await turn.person.vault.get(job)) as Labelled<JsonObject> | undefined);
  if (!shown) return undefined;
  const answer = await askAboutJob(monitor, turn, restOfJob(shown, rest.length, now.decision.judged?.args ?? {}));
  if (answer.status !== "done") return answer;
  await chatStatesOf(turn.person).change(turn.context, (chat) => [withJobAllowed(chat, job), undefined]);
  return undefined;
}

/** By chat, the latest call that has yet to take its step. */
const lastInLine = new Map<string, Promise<void>>();

/** Planners send steps side by side. They take their turns in the order in which they came. */
async function inLine<T>(id: string, run: (leave: () => void) => Promise<T>): Promise<T> {
  const before = lastInLine.get(id);
  let leave = (): void => {};
  const own = new Promise<void>((resolve) => (leave = resolve));
  lastInLine.set(id, own);
  await before;
  return run(leave).finally(() => {
    leave();
    if (lastInLine.get(id) === own) lastInLine.delete(id);
  });
}

/** Throws a `Refusal` for a handle that is unknown. */
export async function callAsPlanner(
  { monitor, release }: { readonly monitor: Monitor; readonly release: Release },
  turn: Turn,
  tool: string,
  written: JsonObject,
): Promise<Outcome<Reply>> {
  let allowed: "now" | "earlier" | undefined;
  const scope: Scope = {
    turn,
    caller: "planner",
    written,
    onAllowed: (when) => (allowed = when),
    progressFor: (label) => release.progress(turn, label),
  };
  const next = (await chatStatesOf(turn.person).get(turn.context)).allowances.find(isStep);

  async function callInTurn(leave: () => void): Promise<Outcome<LabelledResult>> {
    const args = await monitor.expand(turn, written);
    const held =
      next?.detail === undefined ? undefined : await askAboutRest(monitor, { scope, tool, args }, next.detail);
    if (held && held.status !== "done") return held;
    return monitor.call({ ...scope, beforeDispatch: async () => leave() }, tool, args);
  }

  const outcome = next
    ? await inLine(`${turn.person.id}/${idOf(turn.context)}`, callInTurn)
    : await monitor.call(scope, tool, await monitor.expand(turn, written));
  if (outcome.status !== "done") return outcome;
  const result = await release.result(turn, outcome.result, pinnedNamesFor(monitor, tool));
  return { status: "done", result: allowed ? asAllowed(result, allowed) : result };
}
