// Format 1 kept one record for each question. Its digest also covered the context's epoch and the place in a plan.
import { own } from "../../core/json/json.ts";
import type { Records } from "../backend.ts";
import type { StoredQuestion } from "../chat-states.ts";
import { idOf } from "../contexts.ts";
import { digestOf } from "../ids.ts";
import type { PinRecord } from "../servers/pins.ts";
import type { Approval, Context, Vault } from "../types.ts";

type Format1 = Approval & { readonly answer?: "allow" | "deny" | "trust" };
/** With `digestEpoch`, it came from format 1 and still has that digest. */
type Format2 = StoredQuestion & { readonly digestEpoch?: string };

const valuesBelow = async <T>(records: Records, prefix: string) =>
  (await records.list<T>(prefix)).map(({ value }) => value);

async function fromFormat1(records: Records, { answer, ...approval }: Format1): Promise<Format2> {
  const { epoch = "first" } = (await records.get<Context>(`context:${idOf(approval.context)}`)) ?? {};
  const common = { approval, expiresAt: approval.expiresAt, digestEpoch: epoch };
  if (answer === undefined) return { ...common, state: "waiting" };
  if (answer === "deny") return { ...common, state: "denied" };
  return { ...common, state: "allowed", epoch, isVouched: answer === "trust" };
}

/** The servers' tools that may have been served under this name, and null for one of the proxy's own. */
async function targetsOf(records: Records, { tool, context }: Approval): Promise<(string[] | null)[]> {
  const pins = (await valuesBelow<PinRecord>(records, "own:pins/")).filter(({ config }) => config === context.config);
  const all = pins.flatMap(({ server, pinned }) =>
    Object.values(pinned).flatMap((item) =>
      typeof item === "string" ? [] : [[server, item.name] as [string, string]],
    ),
  );
  const endingsOf = (target: [string, string]) => [target[1].replace(/[^\w-]/gu, "_"), digestOf(target).slice(0, 8)];
  return [null, ...all.filter((target) => endingsOf(target).some((ending) => tool.endsWith(ending)))];
}

/** Where each unfinished plan may be waiting, and undefined for a call outside a plan. */
async function stepsOf(records: Records): Promise<(string | undefined)[]> {
  const runs = await records.list<{ entries: unknown[] }>("own:plan/");
  const steps = runs.flatMap(({ key, value }) =>
    Array.from({ length: value.entries.length + 1 }, (_, at) => `${key.slice("own:plan/".length)}:${at}`),
  );
  return [undefined, ...steps.reverse()];
}

/**
 * Format 1 stored neither the target nor the step, so they are found by trying each against its digest. A question that
 * fits none was ended by a reset, or its arguments were forgotten. It keeps its digest, which no call has.
 */
async function withNewDigest(records: Records, vault: Vault, { digestEpoch, ...question }: Format2) {
  if (digestEpoch === undefined) return question;
  const { approval } = question;
  const { context, tool, detail, digest } = approval;
  const args = own((await vault.get(detail))?.value as Record<string, unknown> | undefined, "args");
  if (args === undefined) return question;
  const targets = await targetsOf(records, approval);
  for (const step of await stepsOf(records)) {
    const target = targets.find(
      (it) => digestOf([idOf(context), digestEpoch, step ?? null, tool, it, args]) === digest,
    );
    if (target !== undefined)
      return { ...question, step, approval: { ...approval, digest: digestOf([tool, target, args]) } };
  }
  return question;
}

/** Every question that has not expired, in today's shape. */
export async function oldQuestions(records: Records, vault: Vault): Promise<StoredQuestion[]> {
  const first = await Promise.all(
    (await valuesBelow<Format1>(records, "approval:")).map((it) => fromFormat1(records, it)),
  );
  const all = [...(await valuesBelow<Format2[]>(records, "question:")).flat(), ...first];
  const live = all.filter(({ expiresAt }) => expiresAt > Date.now());
  return Promise.all(live.map((it) => withNewDigest(records, vault, it)));
}
