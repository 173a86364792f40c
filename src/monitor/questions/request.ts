// One request's way through its questions.
import { Refusal } from "../../core/refusal.ts";
import { deniedByPerson } from "../../explain/denials.ts";
import type { Outcome } from "../types.ts";
import type { Approval, Person } from "../../store/types.ts";
import { amend, questionsIn } from "./question-store.ts";
import type { Company } from "./batching.ts";
import { asShown, isWaiting, withdraw } from "./inbox.ts";
import { isAnswered } from "../../core/question-life.ts";

export { companyOf } from "./batching.ts";

export interface Attempts<T> {
  readonly person: Person;
  readonly signal: AbortSignal | undefined;
  readonly attempt: () => Promise<Outcome<T>>;
  /** Puts a question to the person. It returns when that has an answer, or when the request can wait no longer. */
  readonly present: (shown: Approval, own: Approval) => Promise<void>;
  /** The other requests of this process. With it, like calls that wait together are one question. */
  readonly company?: Company;
  /** In place of `present`, after another request has presented the batch. */
  readonly follow?: (shown: Approval) => Promise<void>;
  /** The question that an earlier round of this request ended on. */
  readonly resumes?: Approval | undefined;
}

export const cancelled = () => new Refusal("CANCELLED", "The call was cancelled.", "Nothing more is needed.");

/** INVARIANT: of all the requests that wait on one question, one goes on. The gate might by now let the others pass. */
async function claim(person: Person, approval: Approval): Promise<Refusal | undefined> {
  // A request that asks about a batch as a whole makes none of its calls.
  if (approval.calls) return undefined;
  if (
    await amend(person, approval, (it) => (isAnswered(it) && !it.isClaimed ? { ...it, isClaimed: true } : undefined))
  ) {
    return undefined;
  }
  const { state, note } =
    (await questionsIn(person, approval.context)).find((it) => it.approval.id === approval.id) ?? {};
  const [finding] = approval.findings;
  if (finding && (state === "denied" || state === "refused")) return deniedByPerson(finding, note);
  return new Refusal(
    "NOT_WAITING",
    "This call was not made. Its question was withdrawn or has expired, or an identical call has used the answer.",
    "Check whether it has been done before you repeat it.",
  );
}

/** Gives the question as it was shown. */
async function put({ person, signal, present, company, follow }: Attempts<unknown>, own: Approval): Promise<Approval> {
  if (!own.calls) await company?.gather(own);
  const shown = await asShown(person, own);
  if (signal?.aborted) return own;
  if (!shown?.calls || !company) await present(shown ?? own, own);
  else if (
    !(await company.presentOnce(shown.id, signal, async () => present((await asShown(person, own)) ?? shown, own)))
  ) {
    await follow?.(shown);
  }
  return shown ?? own;
}

/** Makes attempts, and presents each question between them, until one is not pending or a question stays unanswered. */
export async function seeThrough<T>(attempts: Attempts<T>): Promise<Outcome<T>> {
  const { person, signal, resumes, company } = attempts;
  const attempt = () => company?.attempt(attempts.attempt) ?? attempts.attempt();
  let outcome: Outcome<T> = resumes ? { status: "pending", approval: resumes } : await attempt();
  while (outcome.status === "pending") {
    const { approval } = outcome;
    const shown = signal?.aborted ? approval : await put(attempts, approval);
    if (!signal?.aborted) {
      if (await isWaiting(person, approval)) return { ...outcome, approval: shown };
      const refusal = await claim(person, approval);
      if (refusal) return { status: "refused", refusal };
      outcome = await attempt();
      if (!signal?.aborted) continue;
      if (outcome.status === "done") return outcome;
    }
    // Even an answer that came in time is void: it must not wait for some later call.
    await withdraw(person, approval);
    if (outcome.status === "pending") await withdraw(person, outcome.approval);
    return { status: "refused", refusal: cancelled() };
  }
  return outcome;
}
