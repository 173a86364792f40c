import type { Config } from "../../policy/schema.ts";
import { expand, follow, handlesIn, parseHandle } from "../../core/handles.ts";
import type { Labelled } from "../../core/value.ts";
import type { Person } from "../../store/types.ts";
import type { Monitor, Turn } from "../types.ts";
import { recordVouch, withVouches } from "../vouches.ts";

async function load({ vault, records }: Person, id: string): Promise<Labelled | undefined> {
  const item = await vault.get(id);
  return item && withVouches(records, id, item);
}

async function find({ person }: Turn, handle: string) {
  const { id, steps } = parseHandle(handle);
  const whole = await load(person, id);
  return { id, steps, item: follow(id, steps, () => whole), source: whole?.source };
}

/** The way from the planner's handles to their values. */
export function makeValues({ limits, trustedNow }: Config): Pick<Monitor, "expand" | "resolve" | "find" | "vouch"> {
  return {
    find,
    resolve: async (turn, handle) => (await find(turn, handle)).item,

    async expand(turn, args) {
      const found = new Map<string, Labelled | undefined>();
      for (const id of handlesIn(args)) found.set(id, await load(turn.person, id));
      return expand(args, (id) => found.get(id), limits.messageBytes);
    },

    async vouch(turn, handle) {
      const { id, steps } = parseHandle(handle);
      const whole = await turn.person.vault.get(id);
      if (!whole) return;
      // If they trusted its whole source, that must end when they take it back.
      const isCovered = trustedNow().includes(whole.source?.entry ?? "");
      await recordVouch(turn.person.records, id, isCovered ? { ...whole, source: undefined } : whole, steps);
    },
  };
}
