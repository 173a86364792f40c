import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import type { Config } from "../policy/schema.ts";
import type { Home } from "../monitor/home.ts";
import type { Label } from "../core/label.ts";
import type { Backend } from "../store/backend.ts";
import { eraseExpired, regularly } from "../store/erase.ts";
import { digestOf } from "../store/ids.ts";
import { openBackend } from "../store/open.ts";
import { makePerson } from "../store/person.ts";
import type { Insiders, Person, Resources } from "../store/types.ts";
import { onDemand } from "./bearer.ts";

/** No principal's name can make them the operator, whose id is `local`. */
const PREFIX = "team:";

export const principalOf = (personId: string): string => personId.slice(PREFIX.length);

export const principalId = (name: string): string => PREFIX + name;
export const principalFolder = (home: string, name: string): string =>
  join(home, "people", digestOf(name).slice(0, 32));

/** Only the operator's insiders count. */
const NO_INSIDERS: Insiders = { areFixed: true, list: async () => [], add: async () => {}, remove: async () => {} };

const anonymous = (label: Label): Label => ({ ...label, readers: label.readers && [], sources: [] });

/**
 * With marks of their own, one person could write untrusted text where another reads it as trusted. So the marks are
 * the operator's, and hold nothing about the writer.
 */
const sharedMarks = (marks: Resources): Resources => ({
  mark: (resource, label, { names = label } = {}) =>
    marks.mark(resource, anonymous(label), { names: anonymous(names) }),
  labelOf: (resource) => marks.labelOf(resource),
  near: (resources) => marks.near(resources),
  lease: (resources, signal) => marks.lease(resources, signal),
  labelOfAll: (start) => marks.labelOfAll(start),
  list: async () => [],
  within: async () => [],
  clear: async () => false,
});

/** Each principal's part of the store. */
export function makePeople(
  { home, backend, person: operator }: Home,
  { store, limits }: Config,
  settings: GatewayConfig,
) {
  const openers = new Map<string, () => Promise<Backend>>();
  const opened: Backend[] = [];
  const seen = new Set<string>();

  /** The embedded store has one quota for all that is in it, so each principal gets one to themselves. */
  function ownBackend(name: string): Promise<Backend> {
    const folder = principalFolder(home, name);
    const open = () => openBackend(folder, { vaultBytes: limits.vaultBytes }).then((it) => (opened.push(it), it));
    const opener = openers.get(name) ?? onDemand(open);
    openers.set(name, opener);
    return opener();
  }

  /** Also the stores of those who have not come back: opening one brings it to today's format. */
  async function tidy(): Promise<void> {
    const people = new Map([...seen].map((name) => [principalFolder(home, name), principalId(name)]));
    const within = (it: Backend, ids: string[]) =>
      eraseExpired(
        it,
        ids.map((id) => makePerson(it, id, limits.handleDays)),
        limits.handleDays,
      );
    if (store !== undefined) return within(backend, [...people.values()]);
    for (const name of await readdir(join(home, "people"))) {
      await nextTurn();
      const folder = join(home, "people", name);
      await openBackend(folder, { vaultBytes: limits.vaultBytes })
        .then((it) => within(it, [people.get(folder) ?? []].flat()).finally(() => it.close()))
        .catch(() => {});
    }
  }
  const stopTidying = regularly(limits.handleDays, tidy);
  const firstTidying = tidy().catch(() => {});

  return {
    async find(name: string): Promise<Person> {
      seen.add(name);
      const person = makePerson(
        store === undefined ? await ownBackend(name) : backend,
        principalId(name),
        limits.handleDays,
      );
      return {
        ...person,
        ...(settings.sharedMarks && { resources: sharedMarks(operator.resources) }),
        ...(!settings.ownInsiders && { insiders: NO_INSIDERS }),
      };
    },
    async close(): Promise<void> {
      stopTidying();
      await firstTidying;
      await Promise.all(opened.map((it) => it.close()));
    },
  };
}

export type People = ReturnType<typeof makePeople>;
