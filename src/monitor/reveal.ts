// The one way by which a hidden value reaches the planner.
import { isUntrusted } from "../core/label.ts";
import { labelled, labelOf, listOf, partsOf, type Labelled } from "../core/value.ts";
import { unsafeVouched } from "../core/endorsement.ts";
import { holdsMedia, textBeyondValue } from "../explain/sources.ts";
import { unsafeEndorse } from "./endorsements.ts";
import { linksInPiece, rememberLinks } from "./gate/links.ts";
import { makeRelease } from "./release/release.ts";
import type { Monitor, Outcome, Reply, Turn } from "./types.ts";

type Found = Awaited<ReturnType<Monitor["find"]>>;

const isHidden = ({ item }: Found): boolean => isUntrusted(labelOf(item.labels));

/** INVARIANT: the person is shown all that the planner would get, such as a value that a repeated key hides. */
function asShown(item: Labelled): Labelled {
  const text = holdsMedia(item.value) ? undefined : textBeyondValue(item);
  return text === undefined ? item : labelled(text, labelOf(item.labels));
}

/** The entry of `trusted` that covers the folder or site that all of it came from. */
function commonSource(found: readonly Found[]): string | undefined {
  const [entry, ...others] = new Set(found.filter(isHidden).map(({ source }) => source?.entry));
  return others.length === 0 ? entry : undefined;
}

/** Throws a `Refusal` for a handle that is unknown. */
export async function reveal(monitor: Monitor, turn: Turn, handles: readonly string[]): Promise<Outcome<Reply>> {
  const found = await Promise.all(handles.map((handle) => monitor.find(turn, handle)));
  const shown = found.map(({ item }) => asShown(item));
  const { label: before } = await turn.person.contexts.get(turn.context);
  const outcome = await monitor.callOwn(
    { turn, caller: "planner" },
    {
      name: "reveal",
      purpose: "reveal",
      args: { handle: shown[0] && shown.length === 1 ? shown[0] : listOf(shown) },
      // A planner that has read untrusted text must not choose a source for the person to trust.
      trustable: isUntrusted(before) || monitor.config.file === undefined ? undefined : commonSource(found),
    },
  );
  if (outcome.status !== "done") return outcome;

  const { judged, isEndorsed } = outcome.result;
  const all = judged["handle"] as Labelled;
  const parts = shown.length === 1 ? [all] : partsOf(all);
  let items = found.map(({ item }, at): Labelled => ({ ...item, labels: (parts[at] ?? item).labels }));
  if (isEndorsed) {
    for (const handle of handles) await unsafeEndorse(monitor.config, turn.person, handle);
    items = items.map((item) => unsafeVouched(item, []));
  }
  await rememberLinks(
    turn,
    items.flatMap((item) => linksInPiece(item, before)),
  );
  return { status: "done", result: await makeRelease(monitor.config, monitor.audit).unsafeReveal(turn, items) };
}
