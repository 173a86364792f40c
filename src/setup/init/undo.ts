import { canonical, own } from "../../core/json/json.ts";
import { ENTRY } from "../../policy/client-files.ts";
import { applyChanges, formatOf } from "../files.ts";
import { objectAt } from "../formats/format.ts";
import { jsonc } from "../formats/jsonc.ts";
import { withoutHooks } from "../hook-settings.ts";
import { backupFile, blocksOf, digestOf, isSameSite, ledgerFile, ledgerText, parseLedger } from "../ledger.ts";
import type { Adoption, Block, Site } from "../ledger.ts";
import { makeDraft, type Draft } from "./draft.ts";

export const ledgerIn = (draft: Draft, home: string) => parseLedger(draft.read(ledgerFile(home)), home);

export function freeName(name: string, isTaken: (name: string) => boolean): string {
  let free = name;
  for (let count = 2; isTaken(free); count++) free = `${name}-${count}`;
  return free;
}

function putBack(text: string, file: string, { path, moved, ownEntry }: Block): string {
  const format = formatOf(file);
  const present = objectAt(format.parse(text, file), path);
  const returned = Object.entries(moved).reduce((all, [name, entry]) => {
    if (canonical(own(present, name)) === canonical(entry)) return all;
    // The person has since given the name to another server. Both are kept.
    const free = freeName(name, (it) => Object.hasOwn(present, it) || (it !== name && Object.hasOwn(moved, it)));
    return format.set(all, [...path, free], entry);
  }, text);
  return format.set(returned, [...path, ENTRY], ownEntry);
}

/** A file without `init`'s edits: its backup if nothing else has changed it, or else as it is now with them taken out. */
function original(draft: Draft, home: string, adoption: Adoption): string | undefined {
  const { file, before, after, blocks } = adoption;
  const text = draft.read(file);
  const backup = before === undefined ? undefined : draft.read(backupFile(home, adoption));
  const isLost = before !== undefined && backup === undefined;
  if (text === undefined || (!isLost && [before, after].includes(digestOf(text)))) return backup;
  return blocks.length ? blocks.reduce((all, block) => putBack(all, file, block), text) : withoutHooks(text, file);
}

/**
 * Edits a client's file so that the edit can be undone. INVARIANT: the backup, the ledger and the proxy's config
 * (`first`) are written before the client's file loses a server, so an interrupted run loses nothing.
 */
export function editRecorded(
  draft: Draft,
  home: string,
  edit: Pick<Adoption, "client" | "file" | "blocks">,
  text: string,
  first?: () => void,
): void {
  const ledger = ledgerIn(draft, home);
  const earlier = ledger.find(({ file }) => file === edit.file);
  const now = draft.read(edit.file);
  const backup = earlier && now !== undefined ? original(draft, home, earlier) : now;
  const adoption = { ...edit, ...(backup !== undefined && { before: digestOf(backup) }), after: digestOf(text) };
  if (backup !== undefined) draft.write(backupFile(home, adoption), backup, { secret: true });
  const files = earlier ? ledger.map((it) => (it === earlier ? adoption : it)) : [...ledger, adoption];
  draft.write(ledgerFile(home), ledgerText(files), { secret: true });
  first?.();
  draft.write(edit.file, text);
  if (earlier && earlier.before !== adoption.before) draft.write(backupFile(home, earlier), undefined);
}

/** Takes `init`'s edits out of one file, and says what that does. The ledger forgets them last. */
export function undo(draft: Draft, home: string, adoption: Adoption): string[] {
  const now = draft.read(adoption.file);
  const names = adoption.blocks.flatMap(({ moved }) => Object.keys(moved));
  const lines = [
    adoption.blocks.length ? `put back ${names.join(", ") || "nothing"}; remove "${ENTRY}"` : "remove the hooks",
  ];
  if (now !== undefined && ![adoption.before, adoption.after].includes(digestOf(now)))
    lines.push("keep the edits made since");
  draft.write(adoption.file, original(draft, home, adoption));
  const rest = ledgerIn(draft, home).filter(({ file }) => file !== adoption.file);
  for (const { config, configDigest } of adoption.blocks) {
    const text = draft.read(config);
    if (text === undefined || blocksOf(rest).some((block) => block.config === config)) continue;
    if (digestOf(text) === configDigest) draft.write(config, undefined);
    else lines.push(`keep ${config}, which holds changes of yours`);
  }
  draft.write(ledgerFile(home), ledgerText(rest), { secret: true });
  draft.write(backupFile(home, adoption), undefined);
  return lines;
}

/** A server that this run has moved, with its name in the client's file, in the ledger and in the config. */
export interface Moved {
  readonly site: Site;
  readonly name: string;
  readonly kept: string;
  readonly served: string;
  readonly config: string;
}

/** Gives one server back to its client. The client has it again before any config loses it. */
export function giveBack(home: string, { site, name, kept, served, config }: Moved): void {
  const [first, draft] = [makeDraft(), makeDraft()];
  const before = ledgerIn(first, home);
  const isIts = (adoption: Adoption, block: Block) => isSameSite({ ...adoption, ...block }, site);
  const adoption = before.find(({ file }) => file === site.file);
  const entry = own(adoption?.blocks.find((it) => isIts(adoption, it))?.moved ?? {}, kept);
  if (!adoption || entry === undefined) return;
  const text = formatOf(site.file).set(first.read(site.file) ?? "", [...site.path, name], entry);
  editRecorded(first, home, adoption, text);
  applyChanges(first.changes());

  const isCopy = ({ client }: Adoption, block: Block) =>
    client === site.client && block.inherited.includes(served) && (site.folder ?? block.folder) === block.folder;
  const isShared = blocksOf(before).some((it) => it.config === config && !isSameSite(it, site) && own(it.moved, kept));
  const without = (block: Block): Block => {
    const old = draft.read(block.config);
    if (old === undefined || (isShared && block.config === config)) return block;
    const rest = ["mcpServers", "labels"].reduce((all, key) => jsonc.set(all, [key, served], undefined), old);
    draft.write(block.config, rest, { secret: true });
    return { ...block, configDigest: digestOf(old) === block.configDigest ? digestOf(rest) : undefined };
  };
  const after = ledgerIn(draft, home).map((it) => ({
    ...it,
    blocks: it.blocks.map((block) => {
      if (isCopy(it, block)) return without({ ...block, inherited: block.inherited.filter((one) => one !== served) });
      const moved = Object.fromEntries(Object.entries(block.moved).filter(([one]) => one !== kept));
      return isIts(it, block) ? without({ ...block, moved }) : block;
    }),
  }));
  draft.write(ledgerFile(home), ledgerText(after), { secret: true });
  applyChanges(draft.changes());
}
