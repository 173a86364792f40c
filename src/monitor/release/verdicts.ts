// What a dry run tells the planner. A verdict depends on hidden arguments, as a bounded answer does on hidden text.
import { handleFor } from "../../core/handles.ts";
import { joinAll, pickedBy, type Label } from "../../core/label.ts";
import { fromPick } from "../../core/learned.ts";
import { labelled, labelOf } from "../../core/value.ts";
import { mayShow } from "../../core/view.ts";
import type { Intended } from "../types.ts";
import type { Foreseen } from "../gate/dry-run.ts";
import { learn, type Planner } from "./learn.ts";
import { seal } from "./seal.ts";
import { jsonResult, type Result } from "./words.ts";

/** Raises the context for the arguments of these calls, and gives the way to tell their verdicts. */
export async function verdictsFor(to: Planner, calls: readonly Intended[], hidePrivate: boolean) {
  const picked = calls.map(({ args }) => pickedBy(joinAll(Object.values(args).map((it) => labelOf(it.labels)))));
  await learn(to, fromPick(joinAll(picked.filter((it) => mayShow(it, hidePrivate)))));
  return async (foreseen: readonly Foreseen[]): Promise<Result> => {
    const told = foreseen.map(async ({ verdict, finding, note }, at) => {
      const label = picked[at] as Label;
      if (mayShow(label, hidePrivate)) return { verdict, rule: finding?.rule, argument: finding?.argument, note };
      return { verdict: handleFor(await to.person.vault.put(labelled(verdict, label))) };
    });
    return jsonResult(seal({ calls: await Promise.all(told) }));
  };
}
