// Like calls that reach one process together, each by a request of its own, become one question.
import { setTimeout as sleep } from "node:timers/promises";
import { idOf } from "../../store/contexts.ts";
import type { Approval, Person } from "../../store/types.ts";
import { MAX_BATCH, seal } from "./batch.ts";

/** A question is held back until no other call has been on its way for this long, but no longer than `MAX_HOLD_MS`. */
const QUIET_MS = 30;
const MAX_HOLD_MS = 1000;

export type Company = ReturnType<typeof makeCompany>;

function makeCompany(person: Person) {
  const gathering = new Map<string, { readonly ids: Set<string>; readonly sealed: Promise<void> }>();
  const presenting = new Map<string, Promise<boolean>>();
  let [onTheirWay, started] = [0, 0];

  async function quiet(): Promise<void> {
    for (const until = performance.now() + MAX_HOLD_MS; performance.now() < until;) {
      const [before, wasIdle] = [started, onTheirWay === 0];
      await sleep(QUIET_MS);
      if (wasIdle && started === before) return;
    }
  }

  return {
    async attempt<T>(run: () => Promise<T>): Promise<T> {
      onTheirWay++;
      started++;
      return run().finally(() => onTheirWay--);
    },

    /** Returns when the question has been put in a batch with its like, if there are any. */
    async gather({ id, context, tool, basis }: Approval): Promise<void> {
      // Only a server's tool has a basis. The proxy's own ask about more than one call.
      if (basis === undefined) return;
      const key = `${idOf(context)} ${tool}`;
      let group = gathering.get(key);
      if (!group || group.ids.size >= MAX_BATCH) {
        const ids = new Set<string>();
        const sealed = quiet().then(async () => {
          if (gathering.get(key)?.ids === ids) gathering.delete(key);
          if (ids.size > 1) await seal(person, context, new Map([...ids].map((it, at) => [it, at + 1])));
        });
        gathering.set(key, (group = { ids, sealed }));
      }
      group.ids.add(id);
      await group.sealed;
    },

    /** One of a batch's requests presents it. If that one is cancelled, another does. Says whether this one did. */
    async presentOnce(id: string, signal: AbortSignal | undefined, present: () => Promise<void>): Promise<boolean> {
      const cancelled = new Promise<true>((end) => signal?.addEventListener("abort", () => end(true), { once: true }));
      for (let other = presenting.get(id); other; other = presenting.get(id)) {
        if (await Promise.race([other, cancelled])) return false;
      }
      const own = present().finally(() => presenting.delete(id));
      const wasSeenThrough = own.then(() => !signal?.aborted).catch(() => false);
      presenting.set(id, wasSeenThrough);
      await own;
      return true;
    },
  };
}

const companies = new WeakMap<Person, Company>();

export function companyOf(person: Person): Company {
  const company = companies.get(person) ?? makeCompany(person);
  companies.set(person, company);
  return company;
}
