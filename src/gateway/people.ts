import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import type { Config } from "../policy/schema.ts";
import type { Home } from "../monitor/home.ts";
import { sharedMarks } from "../store/shared-marks.ts";
import type { Backend } from "../store/backend.ts";
import { eraseExpired } from "../store/erase.ts";
import { digestOf } from "../store/ids.ts";
import { openBackend } from "../store/open.ts";
import { makeOwner, makePerson } from "../store/person.ts";
import { regularly } from "../store/tidy.ts";
import type { Insiders, Owner, Person } from "../store/types.ts";
import { onDemand } from "./bearer.ts";

/** No principal's name can make them the operator, whose id is `local`. */
const PREFIX = "team:";

export const principalOf = (personId: string): string => personId.slice(PREFIX.length);

export const principalId = (name: string): string => PREFIX + name;
export const principalFolder = (home: string, name: string): string =>
  join(home, "people", digestOf(name).slice(0, 32));

/** Only the operator's insiders count. */
const NO_INSIDERS: Insiders = { areFixed: true, list: async () => [] };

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
    const open = () =>
      openBackend(folder, { vaultBytes: limits.vaultBytes, isOneOfMany: true }).then((it) => (opened.push(it), it));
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

  async function ownerOf(name: string): Promise<Owner> {
    seen.add(name);
    const { person, powers } = makeOwner(
      store === undefined ? await ownBackend(name) : backend,
      principalId(name),
      limits.handleDays,
    );
    return {
      person: {
        ...person,
        ...(settings.sharedMarks && { resources: sharedMarks(operator.resources) }),
        ...(!settings.ownInsiders && { insiders: NO_INSIDERS }),
      },
      powers: {
        ...powers,
        ...(settings.sharedMarks && { clearMark: async () => false, replaceMark: async () => false }),
        ...(!settings.ownInsiders && { addInsider: async () => {}, removeInsider: async () => {} }),
      },
    };
  }

  return {
    ownerOf,
    find: async (name: string): Promise<Person> => (await ownerOf(name)).person,
    async close(): Promise<void> {
      stopTidying();
      await firstTidying;
      await Promise.all(opened.map((it) => it.close()));
    },
  };
}

export type People = ReturnType<typeof makePeople>;
