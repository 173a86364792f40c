// Setting up Claude Desktop's bundle: moving its servers behind the proxy and back, and trusting their folders.
import { Hono, type Context } from "hono";
import { HTTPException } from "hono/http-exception";
import { existsSync } from "node:fs";
import * as z from "zod";
import { addTrusted, escapedVariables, removeFromList } from "../policy/edit.ts";
import { loadConfig } from "../policy/load.ts";
import { isPartyPattern } from "../core/text/party.ts";
import { Problem } from "../core/problem.ts";
import { realPath } from "../policy/paths.ts";
import { warningFor } from "../policy/trust-warning.ts";
import { isTrustedSource } from "../policy/trusted-sources.ts";
import type { Audit } from "../monitor/types.ts";
import { BUNDLE_RECORDS, bundleConfigPath, draftMove, movedServers, putBack, servedBy } from "../setup/bundle.ts";
import { applyChanges } from "../setup/files.ts";
import { foldersIn } from "../setup/init/given-folders.ts";
import type { Person } from "../store/types.ts";
import { isRunning } from "../store/servers/health.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";
import { auditChange } from "../monitor/audit.ts";

export interface BundleState {
  /** What a move would do. */
  readonly lines: readonly string[];
  readonly canMove: boolean;
  readonly isNewConfig: boolean;
  readonly moved: readonly string[];
  readonly folders: readonly { readonly folder: string; readonly isTrusted: boolean; readonly warning?: string }[];
  readonly problem?: string;
}

const NOTHING: BundleState = { lines: [], canMove: false, isNewConfig: false, moved: [], folders: [] };

/** Servers that were moved to a bundle that has been removed would be served by nobody. */
const isInstalled = async ({ records }: Person): Promise<boolean> =>
  (await records.list<number>(BUNDLE_RECORDS)).some(({ value }) => isRunning(value));

function foldersOf(home: string): BundleState["folders"] {
  if (servedBy(home) !== "bundle") return [];
  const config = loadConfig(bundleConfigPath());
  return foldersIn(config).map((folder) => ({
    folder,
    isTrusted: isTrustedSource(config, realPath(folder)),
    warning: warningFor(folder),
  }));
}

async function stateOf(home: string, person: Person): Promise<BundleState | null> {
  if (person.id !== "local") return null;
  let moved: string[] = [];
  const isOffered = await isInstalled(person);
  try {
    moved = movedServers(home);
    if (!isOffered) return moved.length > 0 ? { ...NOTHING, moved } : null;
    if (servedBy(home) === "entry") return null;
    const { draft, lines } = draftMove(home);
    const isNewConfig = !existsSync(bundleConfigPath());
    return { lines, canMove: draft.changes().length > 0, isNewConfig, moved, folders: foldersOf(home) };
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return isOffered || moved.length > 0 ? { ...NOTHING, moved, problem: error.message } : null;
  }
}

function insidersIn(text: string): string[] {
  const named = text.split(/[\s,;]+/).filter(Boolean);
  const bad = named.find((it) => !isPartyPattern(it));
  if (bad === undefined) return named;
  throw new HTTPException(400, { message: `"${bad}" is not an address, a host or an id such as slack:C0123.` });
}

export function bundleRoutes(home: string, audit: Audit): Hono<Signed> {
  const stateFor = async (c: Context<Signed>) => (await stateOf(home, c.var.person)) ?? NOTHING;
  const done = (c: Context<Signed>, tool: string) =>
    c.json({ id: auditChange(audit, c.var.person, { tool, config: bundleConfigPath() }) });

  return new Hono<Signed>()
    .get("/bundle", async (c) => c.json(await stateOf(home, c.var.person)))
    .post("/bundle/move", async (c) => {
      const insiders = insidersIn((await bodyOf(c, z.object({ insiders: z.string().default("") }))).insiders);
      if (!(await stateFor(c)).canMove) return gone("There is no server to move.");
      applyChanges(draftMove(home, { insiders }).draft.changes());
      return done(c, "move_servers");
    })
    .post("/bundle/put-back", async (c) => {
      if ((await stateFor(c)).moved.length === 0) return gone("No server has been moved.");
      putBack(home);
      return done(c, "put_back_servers");
    })
    .post("/bundle/trust", async (c) => {
      const { folder, isTrusted } = await bodyOf(c, z.object({ folder: z.string(), isTrusted: z.boolean() }));
      if (!(await stateFor(c)).folders.some((it) => it.folder === folder)) return gone("No server has that folder.");
      const [file, entry] = [bundleConfigPath(), folder.replace(/\/?$/, "/**")];
      if (isTrusted) addTrusted(file, entry);
      else if (!removeFromList(file, "trusted", escapedVariables(entry)))
        return gone("It is trusted as part of another entry.");
      return done(c, isTrusted ? "trust_folder" : "distrust_folder");
    });
}
