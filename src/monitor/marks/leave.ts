// Every write leaves a mark before it is sent: on what its label names, or else on its server.
import { existsSync } from "node:fs";
import type { Amendment } from "../../core/amended.ts";
import { bearingOn } from "../../core/items.ts";
import { own, stringsIn } from "../../core/json/json.ts";
import { isUntrusted, join, joinAll, TRUSTED, UNKNOWN, type Label } from "../../core/label.ts";
import { indexOf, ownRecords, restOfPack, wholeServer, type MarkDetail } from "../../core/marks.ts";
import { Refusal } from "../../core/refusal.ts";
import { worstOf } from "../../core/result/fields.ts";
import { asTrusted, isUnmodified } from "../../core/result/label.ts";
import { linksIn } from "../../core/text/links.ts";
import { isOutward, type ToolLabel } from "../../core/tool-label.ts";
import { joinedWith, labelOf, objectOf, type Args, type Labelled } from "../../core/value.ts";
import { isPlainFile } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { isInertFile } from "../../policy/written-files.ts";
import type { Lease } from "../../store/leases.ts";
import type { Person } from "../../store/types.ts";
import type { Prepared, Preparer } from "../resolve/prepare.ts";
import { fetchedIn } from "../result/revisions.ts";
import { areTrusted, readsTrustedServer, sourcesOf } from "../result/sources.ts";
import type { Cleared } from "../send.ts";
import type { ServedTool } from "../types.ts";
import { amendmentsOf, formsMore, isEdit } from "./amendments.ts";
import { namedBy, pathOf, placeWrites, withLinksFollowed, type Placed, type Write } from "./places.ts";
import { canBeRead, detailOfWrite, editsIn, ownTexts } from "./written.ts";

export interface Marker {
  readonly config: Config;
  readonly person: Person;
  readonly preparer: Preparer;
}

const labelOfAll = (items: readonly Labelled[]): Label => joinAll(items.map(({ labels }) => labelOf(labels)));

/** Whether the server's pack lists this tool, and the config leaves its label as it is. */
export function isFromPack(config: Config, { server, definition: { name }, gained }: ServedTool): boolean {
  const configured = own(config.labels, server);
  const isListed = own(own(config.packs, server)?.tools, name) !== undefined;
  return isListed && gained.length === 0 && !own(configured, name) && !own(configured, "*");
}

function hasOwnRecords(config: Config, server: string): boolean {
  const labels = [own(config.packs, server)?.tools, own(config.labels, server)].flatMap((it) =>
    Object.values(it ?? {}),
  );
  return labels.some(({ output }) => Object.values(output?.fields ?? {}).some(({ trustedIf }) => trustedIf));
}

/** A link that a model wrote has passed no gate if the tool is not outward, and would come back as the server's own. */
function savesModelsLink(tool: ToolLabel, { args, control }: Cleared): boolean {
  const written = isOutward(tool)
    ? []
    : Object.values(args).filter((arg) => isUntrusted(control) || !isUnmodified(arg));
  return written.some(({ value }) => stringsIn(value).some((text) => linksIn(text).length > 0));
}

/** What a move takes its content from, and the label that the content has before any mark. */
function sourceOf(
  { config, preparer }: Marker,
  tool: ServedTool,
  call: Prepared,
  { from }: Write,
): { read: string[]; label: Label } {
  if (!from) return { read: [], label: TRUSTED };
  const { written, label, marked, origins } = preparer.prepareRead(tool, from, call);
  const isOwn = readsTrustedServer(config, tool.server, label) || areTrusted(config, sourcesOf(label.output, origins));
  const output = isOwn ? asTrusted(label.output) : label.output;
  return { read: namedBy(written.output?.reads, marked), label: worstOf(output) };
}

/** The same with its marks: what reading the source would give now. */
async function carriedBy(marker: Marker, tool: ServedTool, call: Prepared, write: Write) {
  const source = sourceOf(marker, tool, call, write);
  const read = source.read.flatMap(withLinksFollowed);
  // An item may have been written under another name, or by a write that named none.
  const items = namedBy(write.carries, call.marked);
  const around = write.carries ? [...read, ...items, wholeServer(tool.server)] : read;
  const marks = bearingOn(await marker.person.resources.near(around), tool.server, items);
  return { read, carried: join(source.label, indexOf(marks).on(around)) };
}

/** Plans a call's marks, and throws a `Refusal` if they could not be left. Undefined for a call that writes nothing. */
export function planMarks(marker: Marker, tool: ServedTool, call: Prepared) {
  const { config, person, preparer } = marker;
  const { resources, vault } = person;
  const isPrivileged = call.label.access === "privileged";
  const placed = placeWrites(preparer, tool.written, call);
  if (!isPrivileged && placed.every((it) => it.resources.length === 0)) return undefined;

  /** The marked files that were not on this machine's disk before the write. */
  const awaited: string[] = [];

  /** The arguments are kept, so that the person can read what was written before they endorse it. */
  const keep = async (label: Label, args: Args) =>
    isUntrusted(label) ? vault.put(joinedWith(objectOf(args), label)) : undefined;

  async function markPlaced({ write, resources: places, narrow }: Placed, cleared: Cleared): Promise<void> {
    const { control } = cleared;
    const { read, carried } = await carriedBy(marker, tool, call, write);
    // A lone file brings no name along, and a folder brings many.
    const isLoneFile = read.length > 0 && read.every((it) => isPlainFile(pathOf(it) ?? ""));
    const args = narrow(cleared.args);
    const namers = Object.entries(args).flatMap(([name, arg]) => (write.content?.includes(name) ? [] : [arg]));
    const naming = join(isLoneFile ? TRUSTED : carried, labelOfAll(namers));
    const label = joinAll([control, naming, carried, labelOfAll(Object.values(args))]);
    // A move's arguments look harmless whatever it brought.
    const written = isUntrusted(carried) ? undefined : await keep(label, args);
    const edits = write.from ? undefined : editsIn(write.text, objectOf(args));
    const texts = isUntrusted(label) && !isUntrusted(carried) ? ownTexts(write, args, control) : undefined;
    for (const resource of places.length > 0 ? places.flatMap(withLinksFollowed) : [wholeServer(tool.server)]) {
      const detail: MarkDetail =
        texts && places.length > 0
          ? { own: texts, names: texts.label }
          : await detailOfWrite(person, { resource, label, control, naming, edits });
      await resources.mark(resource, label, { written, ...detail });
      if (detail.isHere === false) awaited.push(resource);
    }
  }

  /** The mark says that a sub-agent wrote there only if that matters to the server's untrusted text too. */
  async function markServer(cleared: Cleared): Promise<void> {
    const { byAgent: _ofAnyText, ...label } = join(cleared.passed, cleared.control);
    const holdsLink = isUntrusted(label) && savesModelsLink(call.label, cleared);
    const place = isFromPack(config, tool) ? restOfPack(tool.server) : wholeServer(tool.server);
    await resources.mark(place, holdsLink ? { ...label, byAgent: true } : label, {
      written: await keep(label, cleared.args),
    });
  }

  /** A checkout of what was only fetched, or a branch made from it, brings outsiders' text into a trusted clone. */
  async function markFetched(): Promise<void> {
    const { revision } = tool.written.input ?? {};
    if (!revision) return;
    const isOwnServer = config.trustedNow().includes(wholeServer(tool.server));
    if (!isOwnServer && !areTrusted(config, namedBy([`{${revision.repository}}`], call.origins))) return;
    for (const clone of await fetchedIn(tool.written, call.origins)) await resources.mark(`file:${clone}`, UNKNOWN);
  }

  async function markAll(cleared: Cleared): Promise<void> {
    for (const it of placed) await markPlaced(it, cleared);
    if (!isPrivileged) return;
    if (placed.length === 0) await markServer(cleared);
    await markFetched();
    if (hasOwnRecords(config, tool.server)) {
      await resources.mark(ownRecords(tool.server), { ...join(cleared.passed, cleared.control), readers: null });
    }
  }

  async function carriesUntrusted(): Promise<boolean> {
    const all = await Promise.all(placed.map(({ write }) => carriedBy(marker, tool, call, write)));
    return all.some(({ carried }) => isUntrusted(carried));
  }
  /** What the gate was last told. It reads the source's marks before the move's turn begins. */
  let wasUntrusted = false;
  const bringsUntrusted = call.mayRun && (async () => (wasUntrusted = await carriesUntrusted()));

  /** The same for an edit, whose file another write may change before its turn. */
  let judged: readonly Amendment[] = [];
  const amendments = placed.some(isEdit)
    ? async () => (judged = await amendmentsOf(person, placed, call.args))
    : undefined;

  async function isOvertaken({ passed, control }: Cleared): Promise<boolean> {
    if (call.mayRun && !wasUntrusted && (await carriesUntrusted())) return true;
    const writer = join(passed, isUntrusted(control) ? control : TRUSTED);
    const now = await amendmentsOf(person, placed, call.args);
    return now.some((it, at) => formsMore(it, judged[at], writer));
  }

  /** A server may write on another machine. Only a file that has appeared on this one can later be seen to be gone. */
  async function noteArrivals(): Promise<void> {
    for (const it of awaited) if (existsSync(pathOf(it) ?? "")) await resources.mark(it, TRUSTED, { isHere: true });
  }

  /** INVARIANT: a move reads its source's marks in its turn, so no write to the source comes between that and the move. */
  async function leaveMarks(cleared: Cleared, signal?: AbortSignal): Promise<Lease | undefined> {
    const touched = placed.flatMap(({ resources: places, write }) => [
      ...places,
      ...sourceOf(marker, tool, call, write).read,
      ...namedBy(write.carries, call.marked),
    ]);
    const lease = touched.length > 0 ? await resources.lease(touched.flatMap(withLinksFollowed), signal) : undefined;
    try {
      if (await isOvertaken(cleared)) {
        throw new Refusal(
          "SOURCE_CHANGED",
          "The file was written to meanwhile, so nothing was moved or changed.",
          "Call again.",
        );
      }
      await markAll(cleared);
    } catch (error) {
      await lease?.end();
      throw error;
    }
    return lease && awaited.length > 0 ? { ...lease, end: () => noteArrivals().finally(() => lease.end()) } : lease;
  }

  /** Whether all that it does is to put text into files that may run, and a prompt can show all of that text. */
  function savesCode(): boolean {
    const isCode = (resource: string) => pathOf(resource) !== undefined && !isInertFile(pathOf(resource) ?? "");
    // A yes endorses a text, and never a name that hidden text chose.
    const isNamed = ({ content }: Write) =>
      Object.entries(call.args).every(([name, arg]) => content?.includes(name) || !isUntrusted(labelOf(arg.labels)));
    const isText = ({ write, resources: places }: Placed) =>
      write.text && !write.from && isNamed(write) && places.every(isCode);
    return placed.length > 0 && placed.every(isText) && canBeRead(call.args);
  }

  return { leaveMarks, bringsUntrusted, amendments, savesCode };
}
