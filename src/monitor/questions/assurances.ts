// What the person has said in one chat of its sources and values. Only an answer adds to it.
import type { Json } from "../../core/json/json.ts";
import { idOf } from "../../store/contexts.ts";
import { digestOf } from "../../store/ids.ts";
import type { Context, ContextKey, Person } from "../../store/types.ts";
import { LIFE_MS } from "./life.ts";

const MAX_KEPT = 1000;

interface Kept {
  readonly epoch: string;
  /** Each is a source, or the key of a confirmed value. */
  readonly entries: readonly { readonly id: string; readonly at: number }[];
}

const keyOf = (context: ContextKey) => `assured/${idOf(context)}`;

/** `basis` names the server's tool, and the label that the call had. */
export const confirmationOf = (basis: string, argument: string, value: Json): string =>
  `v_${digestOf([basis, argument, value])}`;

/** A reset ends them. Where the client does not say which chat this is, so does an hour. */
function live({ epoch, conversation }: Context, kept: Kept | undefined): Kept["entries"] {
  if (kept?.epoch !== epoch) return [];
  return kept.entries.filter(({ at }) => conversation !== undefined || Date.now() - at < LIFE_MS);
}

export const assurancesIn = async ({ records }: Person, context: Context): Promise<string[]> =>
  live(context, await records.get<Kept>(keyOf(context))).map(({ id }) => id);

export async function unsafeAssure({ contexts, records }: Person, key: ContextKey, ids: readonly string[]) {
  if (ids.length === 0) return;
  const context = await contexts.get(key);
  const added = [...new Set(ids)].map((id) => ({ id, at: Date.now() }));
  await records.update<Kept>(keyOf(context), (old) => ({
    epoch: context.epoch,
    entries: [...live(context, old).filter(({ id }) => !ids.includes(id)), ...added].slice(-MAX_KEPT),
  }));
}
