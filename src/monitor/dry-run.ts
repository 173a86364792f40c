// Calls that go as far as the gate, by the way that they would really take, and no further.
import { Refusal } from "../core/refusal.ts";
import { askAbout, fatesOf, type Foreseen, type Judged } from "./questions/foresight.ts";
import { callsOf } from "./questions/inbox.ts";
import { newId } from "../store/ids.ts";
import type { Approval } from "../store/types.ts";
import { actorOf, logged } from "./audit.ts";
import type { Intended, Monitor } from "./types.ts";

/** What would become of these calls, in this order. It sends and spends nothing. Throws a `Refusal`. */
export async function foresee(monitor: Monitor, calls: readonly Intended[]): Promise<Foreseen[]> {
  async function judge({ scope, tool, args }: Intended, at: number): Promise<Judged> {
    const reached: Judged[] = [];
    const outcome = await monitor.call({ ...scope, dry: (it) => reached.push(it) }, tool, args);
    if (reached[0]) return { ...reached[0], request: { ...reached[0].request, call: newId("c") } };
    if (outcome.status !== "refused") throw new Error("A dry run went past the gate.");
    const { code, message, next, argument } = outcome.refusal;
    throw new Refusal(code, `calls[${at}]: ${message}`, next, { argument });
  }
  return fatesOf(await Promise.all(calls.map(judge)));
}

/** Makes one question of those that would ask. */
export async function askTogether({ audit }: Monitor, calls: readonly Foreseen[]): Promise<Approval | undefined> {
  const approval = await askAbout(calls);
  for (const { id, call, tool, findings, contextLabel } of approval ? callsOf(approval) : []) {
    const { scope } = calls.find(({ request }) => request.call === call) ?? {};
    const about = { tool, findings, permit: id, context: logged(contextLabel) };
    if (scope) audit({ id: call, ...actorOf(scope), event: "call", outcome: "pending", ...about });
  }
  return approval;
}
