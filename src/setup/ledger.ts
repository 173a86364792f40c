import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseJson, type Json, type JsonObject } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import type { Path } from "./formats/format.ts";
import type { ClientName } from "../policy/client-files.ts";

/** One list of servers in a client's file. */
export interface Site {
  readonly client: ClientName;
  readonly file: string;
  readonly path: Path;
  /** The project that the list applies to. Without it, the list applies everywhere. */
  readonly folder?: string;
}

/** A list that `init` has put behind the proxy. */
export interface Block extends Pick<Site, "path" | "folder"> {
  readonly config: string;
  /** The config's digest, for as long as all of it is `init`'s own work. */
  readonly configDigest?: string;
  /** The client's entries as they were. */
  readonly moved: JsonObject;
  /** Servers copied from a wider list, whose entry this one hides. */
  readonly inherited: readonly string[];
  readonly forwards: Readonly<Record<string, string>>;
  /** The proxy's entry, if the person had written one already. */
  readonly ownEntry?: Json;
}

/** What `init` did to one file. */
export interface Adoption {
  readonly client: ClientName;
  readonly file: string;
  /** The digests of the file without and with the edits. The first names its backup, and is absent for a new file. */
  readonly before?: string;
  readonly after: string;
  /** Empty for a file that was given hooks. */
  readonly blocks: readonly Block[];
}

export const digestOf = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 32);

export const ledgerFile = (home: string): string => join(home, "init", "ledger.json");

export const backupFile = (home: string, { file, before }: Pick<Adoption, "file" | "before">): string =>
  join(home, "init", `${digestOf(file).slice(0, 8)}-${before}.backup`);

export function parseLedger(text: string | undefined, home: string): readonly Adoption[] {
  if (text === undefined) return [];
  const ledger = parseJson(text) as { version?: number; files: Adoption[] } | undefined;
  if (ledger?.version === 1) return ledger.files;
  throw new Problem(
    "CLIENT_FILE",
    `${ledgerFile(home)} is damaged or from a later release.`,
    "Restore it, or upgrade.",
  );
}

export const ledgerText = (files: readonly Adoption[]): string | undefined =>
  files.length ? `${JSON.stringify({ version: 1, files }, null, 2)}\n` : undefined;

export const readLedger = (home: string): readonly Adoption[] =>
  parseLedger(existsSync(ledgerFile(home)) ? readFileSync(ledgerFile(home), "utf8") : undefined, home);

export const blocksOf = (ledger: readonly Adoption[]): (Site & Block)[] =>
  ledger.flatMap(({ client, file, blocks }) => blocks.map((block) => ({ client, file, ...block })));

export const isSameSite = (a: Site, b: Site): boolean => a.file === b.file && a.path.join("\0") === b.path.join("\0");

/** A client takes an entry from the narrowest list that has its name: 0 is the person's, 1 a project's, 2 both. */
export const narrowness = ({ folder, path, file }: Site): number =>
  folder === undefined ? 0 : path[0] === "projects" || file.endsWith(".local.json") ? 2 : 1;
