// A question says so where the person has denied the same call, or one like it, in this chat.
import { digestOfCall } from "../../core/decide.ts";
import type { Judged } from "../../core/decision.ts";
import { own } from "../../core/json/json.ts";
import { hasLapsed } from "../../core/question-life.ts";
import type { Args } from "../../core/value.ts";
import { detailOf } from "../../explain/detail.ts";
import type { Summary } from "../../explain/summary.ts";
import { digestOf } from "../../store/ids.ts";
import type { Loaded } from "../gate/snapshot.ts";

/** The latest few are compared, so that a long run of denials costs a question no more. */
const MAX_COMPARED = 20;

const valuesOf = (args: Args, names: readonly string[]): string =>
  digestOf(names.map((it) => own(args, it)?.value ?? null));

async function denialOf({ snapshot, scope, call: asked }: Loaded, call: Judged): Promise<string | undefined> {
  const { person } = scope.turn;
  const denied = snapshot.chat.questions
    .filter((it) => (it.state === "denied" || it.state === "refused") && !hasLapsed(it, snapshot.epoch))
    .map(({ approval }) => approval)
    .filter(({ tool }) => tool === call.name);
  const digest = denied.length > 0 && digestOfCall(asked, digestOf);
  if (denied.some((it) => it.digest === digest))
    return "You denied this same call before, and the assistant is trying again. ";
  for (const earlier of denied.slice(-MAX_COMPARED)) {
    // Its recipients, or else the arguments that it was asked about.
    const names =
      earlier.audience.length > 0 ? earlier.audience : earlier.findings.flatMap(({ argument }) => argument ?? []);
    if (names.length === 0 || !(await person.vault.get(earlier.detail))) continue;
    if (valuesOf((await detailOf(person, earlier)).args, names) === valuesOf(call.args, names))
      return "You denied a call like this one before. ";
  }
  return undefined;
}

export async function withDenial(summary: Summary, loaded: Loaded, call: Judged): Promise<Summary> {
  const denial = await denialOf(loaded, call);
  return denial ? { ...summary, lead: [denial, ...summary.lead] } : summary;
}
