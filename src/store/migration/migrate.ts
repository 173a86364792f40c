// Brings the records of formats 1 and 2 to format 3, once. It needs only `Records`, so it serves every kind of store.
import { isFull, storeFailed, within, type Backend, type Records } from "../backend.ts";
import { FORMAT } from "../record-cipher.ts";
import { makeVault } from "../vault.ts";
import { checkFormat, FORMAT_VERSION, isOlderFormat, MIGRATING } from "./format.ts";
import { changesTo, type Change } from "./shapes.ts";

/** One person's keys start with a digest of their id. */
const PERSON = /^[\da-f]{32}:/;
const BATCH = 500;

export interface Steps {
  /** Runs once no older release can start, and before any record is converted. It may be repeated. */
  readonly first?: () => void;
  /** Makes the updates that `write` starts one transaction, where the store can. */
  readonly together?: <T>(write: () => T) => T;
}

/** False if another process has finished the migration meanwhile. */
async function apply(backend: Backend, records: Records, changes: Change[], { together = (write) => write() }: Steps) {
  for (let at = 0; at < changes.length; at += BATCH) {
    if ((await backend.records.get(FORMAT)) !== MIGRATING) return false;
    await Promise.all(together(() => changes.slice(at, at + BATCH).map(({ key, to }) => records.update(key, to))));
  }
  return true;
}

/** INVARIANT: an old record is deleted only after what replaces it is stored, so a run that is killed can be repeated. */
async function migrate(backend: Backend, steps: Steps): Promise<void> {
  const begun = (found: unknown) => (checkFormat(found), isOlderFormat(found) ? MIGRATING : (found ?? FORMAT_VERSION));
  // Nearly every start has nothing to write, and so waits for no other process.
  const isCurrent = (await backend.records.get(FORMAT)) === FORMAT_VERSION;
  const format = isCurrent ? FORMAT_VERSION : await backend.records.update(FORMAT, begun);
  steps.first?.();
  if (format !== MIGRATING) return;
  const prefixes = new Set((await backend.records.list("")).flatMap(({ key }) => PERSON.exec(key)?.[0] ?? []));
  for (const prefix of prefixes) {
    const records = within(backend.records, prefix);
    const { writes, removals } = await changesTo(records, makeVault(backend, prefix, 0));
    if (!(await apply(backend, records, writes, steps)) || !(await apply(backend, records, removals, steps))) return;
  }
  await backend.records.update(FORMAT, () => FORMAT_VERSION);
}

/**
 * The store in today's format. Where it has no room for the migration, it can only delete values, which is how
 * `sheepfold forget` makes room. Any other use tries the migration again, and fails with it.
 */
export async function migrated(backend: Backend, steps: Steps = {}): Promise<Backend> {
  try {
    await migrate(backend, steps);
    return backend;
  } catch (error) {
    if (!isFull(error)) throw storeFailed(error);
  }
  let attempt: Promise<void> | undefined;
  const ready = () =>
    (attempt ??= migrate(backend, steps).catch((error: unknown) => {
      attempt = undefined;
      throw error;
    }));
  const { records, values } = backend;
  return {
    ...backend,
    records: {
      get: (key) => ready().then(() => records.get(key)),
      list: (prefix) => ready().then(() => records.list(prefix)),
      update: (key, change) => ready().then(() => records.update(key, change)),
    },
    values: {
      ...values,
      get: (name) => ready().then(() => values.get(name)),
      read: (name, known) => ready().then(() => values.read(name, known)),
      set: (name, text, lifeMs) => ready().then(() => values.set(name, text, lifeMs)),
    },
  };
}
