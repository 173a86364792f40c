import { storeFailed, within, type Backend, type Records } from "./backend.ts";
import { makeContexts } from "./contexts.ts";
import { digestOf, newId } from "./ids.ts";
import { sealChatStates } from "./chat-states.ts";
import { makeResources } from "./resources.ts";
import type { Insiders, Notice, Notices, Owner, Person, Powers, Vault } from "./types.ts";
import { makeVault } from "./vault.ts";
import { acceptPinChange } from "./servers/pin-changes.ts";

const DAY = 86_400_000;
const MAX_NOTICES = 300;

function makeInsiders(records: Records): Insiders & Pick<Powers, "addInsider" | "removeInsider"> {
  async function change(config: string, edit: (parties: string[]) => string[]): Promise<void> {
    await records.update<string[]>(config, (old = []) => edit(old));
  }
  return {
    list: async (config) => (await records.get<string[]>(config)) ?? [],
    addInsider: (config, party) => change(config, (parties) => [...new Set([...parties, party])]),
    removeInsider: (config, party) => change(config, (parties) => parties.filter((it) => it !== party)),
  };
}

function makeNotices(records: Records, vault: Vault): Notices {
  return {
    async post(about, content) {
      const notice = { ...about, id: newId("n"), at: Date.now(), value: await vault.put(content) };
      await records.update<Notice[]>("notices", (old = []) => [notice, ...old].slice(0, MAX_NOTICES));
      return notice;
    },
    list: async () => (await records.get<Notice[]>("notices")) ?? [],
  };
}

const fail = (error: unknown): never => {
  throw storeFailed(error);
};

const reportingFailures = (records: Records): Records => ({
  get: <T>(key: string) => records.get<T>(key).catch(fail),
  update: (key, change, isSynced) => records.update(key, change, isSynced).catch(fail),
  list: <T>(prefix: string) => records.list<T>(prefix).catch(fail),
});

/** One person's part of a store. The prefix is a digest, so no id can be chosen to overlap another's. */
export function makeOwner(backend: Backend, id: string, handleDays: number): Owner {
  const prefix = `${digestOf(id).slice(0, 32)}:`;
  const all = reportingFailures(backend.records);
  const part = (name: string) => within(all, `${prefix}${name}:`);
  const vault = makeVault(backend, prefix, Math.ceil(handleDays * DAY));
  const { resetContext, addReader, ...contexts } = makeContexts(
    part("context"),
    part("swept"),
    part("own"),
    backend.hasLostData,
  );
  const { clearMark, replaceMark, ...resources } = makeResources(part("resource"), part("own"));
  const { addInsider, removeInsider, ...insiders } = makeInsiders(part("insiders"));
  const person: Person = {
    id,
    vault,
    contexts,
    chatStates: sealChatStates(part("chat")),
    insiders,
    resources,
    notices: makeNotices(part("notice"), vault),
    records: part("own"),
  };
  const acceptPin: Powers["acceptPin"] = (change) => acceptPinChange(person.records, change);
  return { person, powers: { resetContext, addReader, addInsider, removeInsider, clearMark, replaceMark, acceptPin } };
}

export const makePerson = (backend: Backend, id: string, handleDays: number): Person =>
  makeOwner(backend, id, handleDays).person;
