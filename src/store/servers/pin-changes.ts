import { diffLines } from "diff";
import { canonical, own, writeJson } from "../../core/json/json.ts";
import { visible } from "../../core/text/visible.ts";
import type { Records } from "../backend.ts";
import { digest, pinKey, type PinRecord } from "./pins.ts";

/** Past this many changed lines, the old text and the new are shown whole. */
const MAX_EDITS = 2000;

/** Something withheld. `tool` and `lines` are the server's text with unseen characters spelled out: for the person only. */
export interface PinChange {
  /** Names this exact text, so that accepting cannot cover what the server has offered since. */
  readonly id: string;
  readonly config: string;
  readonly server: string;
  /** Absent for the server's instructions. */
  readonly tool?: string;
  readonly kind: "new" | "changed";
  readonly lines: readonly { readonly mark: "+" | "-" | " "; readonly text: string }[];
}

const idOf = (record: PinRecord, key: string): string =>
  digest([record.config, record.server, key, record.offered[key]]);

function textOf(item: unknown): string {
  if (item === undefined) return "";
  return `${visible(typeof item === "string" ? item : writeJson(JSON.parse(canonical(item)), 2))}\n`;
}

function difference(before: string, after: string): PinChange["lines"] {
  const parts = diffLines(before, after, { maxEditLength: MAX_EDITS }) ?? [
    { value: before, removed: true, added: false },
    { value: after, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }) =>
    value
      .split("\n")
      .slice(0, -1)
      .map((text) => ({ mark: added ? "+" : removed ? "-" : " ", text }) as const),
  );
}

/** What is withheld from the person's clients: for one config file, or for all. */
export async function listPinChanges(records: Records, config?: string): Promise<PinChange[]> {
  const all = (await records.list<PinRecord>("pins/")).map(({ value }) => value);
  return all
    .filter((record) => config === undefined || record.config === config)
    .flatMap((record) =>
      Object.entries(record.offered).map(([key, item]) => ({
        id: idOf(record, key),
        config: record.config,
        server: record.server,
        ...(typeof item !== "string" && { tool: visible(JSON.stringify(item.name).slice(1, -1)) }),
        kind: own(record.pinned, key) === undefined ? "new" : "changed",
        lines: difference(textOf(own(record.pinned, key)), textOf(item)),
      })),
    );
}

/** Only the person may cause this. False when the server no longer offers the text that they were shown. */
export async function acceptPinChange(records: Records, change: Pick<PinChange, "id" | "config" | "server">) {
  let accepted = false;
  await records.update<PinRecord>(pinKey(change.config, change.server), (old) => {
    const key = old && Object.keys(old.offered).find((it) => idOf(old, it) === change.id);
    accepted = key !== undefined;
    if (!old || key === undefined) return old;
    const { [key]: item, ...offered } = old.offered;
    return { ...old, pinned: { ...old.pinned, [key]: item! }, offered };
  });
  return accepted;
}
