// What the person has vouched for: a part of one stored value, and the same content when its source gives it again.
import { follow, parseHandle, type Step } from "../core/handles.ts";
import { pickedBy, type Label } from "../core/label.ts";
import { joinedWith, type Labelled } from "../core/value.ts";
import { unsafeVouched } from "../core/endorsement.ts";
import type { Records } from "../store/backend.ts";
import type { Config } from "../policy/schema.ts";
import type { Person } from "../store/types.ts";
import { digestOf } from "../store/ids.ts";

const MAX_PER_SOURCE = 100;

interface Vouch {
  readonly steps: readonly Step[];
  readonly content: string;
}

const ofValue = (id: string) => `vouched/${id}`;
const ofSource = (id: string) => `vouched-source/${id}`;

function contentAt(whole: Labelled, steps: readonly Step[]): string | undefined {
  try {
    return digestOf(follow("", steps, () => whole).value);
  } catch {
    return undefined;
  }
}

const trustedAt = (item: Labelled, places: readonly (readonly Step[])[]): Labelled =>
  places.reduce((whole, steps) => unsafeVouched(whole, steps), item);

async function recordVouch(records: Records, id: string, whole: Labelled, steps: Step[]): Promise<void> {
  await records.update<Step[][]>(ofValue(id), (old = []) => [...old, steps]);
  const content = contentAt(whole, steps);
  if (!whole.source || content === undefined) return;
  await records.update<Vouch[]>(ofSource(whole.source.id), (old = []) =>
    [...old, { steps, content }].slice(-MAX_PER_SOURCE),
  );
}

/** The person has answered a reveal by endorsing the value of this handle. From now on it is trusted. */
export async function unsafeEndorse({ trustedNow }: Config, { vault, records }: Person, handle: string): Promise<void> {
  const { id, steps } = parseHandle(handle);
  const whole = await vault.get(id);
  if (!whole) return;
  // If they trusted its whole source, that must end when they take it back.
  const isCovered = trustedNow().includes(whole.source?.entry ?? "");
  await recordVouch(records, id, isCovered ? { ...whole, source: undefined } : whole, steps);
}

/** Each stored result of which the person has vouched for a part in answer to a reveal, and the way to take that back. */
export async function lastingVouches({ vault, records }: Person) {
  const forget = (keys: readonly string[]) => () =>
    Promise.all(keys.map((key) => records.update(key, () => undefined)));
  const ofValues = await Promise.all(
    (await records.list(ofValue(""))).map(async ({ key }) => {
      const stored = key.slice(ofValue("").length);
      const whole = await vault.get(stored);
      return whole ? [{ stored, keys: [key, ...(whole.source ? [ofSource(whole.source.id)] : [])] }] : [];
    }),
  );
  const named = new Set(ofValues.flat().flatMap(({ keys }) => keys));
  const others = (await records.list(ofSource(""))).filter(({ key }) => !named.has(key));
  const all = [...ofValues.flat(), ...others.map(({ key }) => ({ stored: "", keys: [key] }))];
  return all.map(({ stored, keys }) => ({ stored, revoke: forget(keys) }));
}

/** A stored value, with the parts that the person has vouched for. */
export const withVouches = async (records: Records, id: string, item: Labelled): Promise<Labelled> =>
  trustedAt(item, (await records.get<Step[][]>(ofValue(id))) ?? []);

/** A new result, with the parts that are exactly what they vouched for before. Its arguments still picked it. */
export async function withOldVouches(records: Records, item: Labelled, inputs: Label): Promise<Labelled> {
  const known = (item.source && (await records.get<Vouch[]>(ofSource(item.source.id)))) ?? [];
  const places = known.filter(({ steps, content }) => contentAt(item, steps) === content).map(({ steps }) => steps);
  return places.length === 0 ? item : joinedWith(trustedAt(item, places), pickedBy(inputs));
}
