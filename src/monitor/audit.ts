import {
  closeSync,
  fstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { confidentialityOf, type Label } from "../core/label.ts";
import { newId } from "../store/ids.ts";
import type { Audit, AuditEntry, LoggedLabel, Scope } from "./types.ts";

const FILE_BYTES = 10 * 1024 * 1024;
const OLD_FILES = 10;
/** Other processes write and rotate the same file, so it is looked at again after this long, or this many bytes. */
const [CHECK_MS, CHECK_BYTES] = [1000, 64 * 1024];

export const logged = (label: Label): LoggedLabel => ({
  integrity: label.integrity,
  confidentiality: confidentialityOf(label),
  sources: label.sources,
  doubts: label.doubts,
});

/** The keys that say for whom an entry was made. */
export const actorOf = ({ turn, caller }: Pick<Scope, "turn" | "caller">) => ({
  run: turn.id,
  person: turn.person.id,
  config: turn.context.config,
  client: turn.context.client,
  caller,
});

type Change = Pick<AuditEntry, "tool"> & Partial<Pick<AuditEntry, "config" | "client" | "code" | "permit">>;

/** Logs a change that the person made in the console or at a terminal, and returns the entry's id. */
export function auditChange(audit: Audit, person: { readonly id: string }, change: Change): string {
  const id = newId("c");
  const who = { person: person.id, config: "", client: "", caller: "person" } as const;
  audit({ id, run: id, ...who, event: "person", outcome: "done", ...change });
  return id;
}

/**
 * Calls that end together share one write. INVARIANT: it is queued with the first entry, so it is made before anything that
 * awaits an audited step goes on. A failure is reported and not thrown: the call has been made by then.
 */
export function openAuditFile(home: string, onFailure: () => void): { audit: Audit; close(): void } {
  const folder = join(home, "audit");
  const path = join(folder, "audit.jsonl");
  let file: number | undefined;
  let [checkedAt, unchecked, unwritten] = [0, 0, ""];

  function close(): void {
    if (file !== undefined) closeSync(file);
    file = undefined;
  }

  function current(time: number): number {
    const now = performance.now();
    if (file !== undefined && now - checkedAt < CHECK_MS && unchecked < CHECK_BYTES) return file;
    [checkedAt, unchecked] = [now, 0];
    const found = statSync(path, { throwIfNoEntry: false });
    if (!found) mkdirSync(folder, { recursive: true, mode: 0o700 });
    if (found && found.size >= FILE_BYTES) {
      renameSync(path, join(folder, `audit.${time}.jsonl`));
      const rotated = readdirSync(folder).filter((name) => /^audit\.\d+\.jsonl$/.test(name));
      for (const name of rotated.sort().slice(0, -OLD_FILES)) rmSync(join(folder, name), { force: true });
    } else if (file !== undefined && found?.ino === fstatSync(file).ino) return file;
    close();
    return (file = openSync(path, "a", 0o600));
  }

  function flush(): void {
    const lines = unwritten;
    unwritten = "";
    try {
      if (lines) unchecked += writeSync(current(Date.now()), lines);
    } catch {
      onFailure();
    }
  }

  return {
    close: () => (flush(), close()),
    audit(entry) {
      if (!unwritten) void Promise.resolve().then(flush);
      unwritten += `${JSON.stringify({ time: Date.now(), ...entry })}\n`;
    },
  };
}
