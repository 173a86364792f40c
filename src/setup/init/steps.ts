import { resolve } from "node:path";
import { Problem } from "../../core/problem.ts";
import { CLIENTS } from "../known-clients.ts";
import { blocksOf, narrowness, readLedger } from "../ledger.ts";
import { CLIENT_NAMES, locate, type ClientName } from "../../policy/client-files.ts";
import { withAdopted, findFiles, identify, settled, sitesIn, type ClientFile } from "../sites.ts";
import { adopt, installHooks, type Report, type Setup } from "./adopt.ts";
import type { Draft } from "./draft.ts";
import { undo } from "./undo.ts";

/** A piece of work that succeeds or fails by itself. It writes to the draft only once it cannot fail. */
export interface Step extends ClientFile {
  run(draft: Draft, setup: Setup): Report;
}

export interface Selection {
  readonly clients?: readonly ClientName[] | undefined;
  readonly file?: string | undefined;
}

function selectFiles({ clients, file }: Selection, { system, home }: Setup): ClientFile[] {
  if (file !== undefined) return [identify(system, file, clients?.[0])];
  const found = withAdopted(findFiles(system), home).filter(({ client }) => clients?.includes(client) ?? true);
  if (found.length > 0) return found;
  const places = (clients ?? CLIENT_NAMES).map((client) => locate(system)[client].user[0]);
  throw new Problem(
    "NO_CLIENT",
    `Found no client's config file. Looked for:\n  ${places.join("\n  ")}`,
    "Name the file with --file.",
  );
}

export function adoptionSteps(selection: Selection, setup: Setup): Step[] {
  const adopted = blocksOf(readLedger(setup.home)).map(({ file }) => file);
  const isNamed = (it: ClientFile) => selection.clients ?? selection.file ?? adopted.includes(it.file);
  const steps = selectFiles(selection, setup).flatMap((found): (Step & { rank: number })[] => {
    // A project's file is often shared, and may list servers that the person has never agreed to run.
    if (found.folder !== undefined && !isNamed(found)) {
      const lines = [`leave this project's file; to protect it too: \`sheepfold init --client ${found.client}\``];
      return [{ ...found, rank: 1, run: () => ({ lines }) }];
    }
    try {
      return sitesIn(found).flatMap((site) => {
        const rank = narrowness(site);
        const hooks = site.client === "claude-code" ? [installHooks] : [];
        return [adopt, ...hooks].map((work) => ({ ...site, rank, run: (draft, given) => work(draft, site, given) }));
      });
    } catch (error) {
      const fail = () => {
        throw error;
      };
      return [{ ...found, rank: 0, run: fail }];
    }
  });
  const order = Object.keys(CLIENTS);
  return steps.sort((a, b) => order.indexOf(a.client) - order.indexOf(b.client) || a.rank - b.rank);
}

export function undoSteps({ clients, file }: Selection, { home, system }: Setup): Step[] {
  const ledger = readLedger(home);
  const named = file === undefined ? undefined : settled(resolve(system.cwd, file));
  const chosen = ledger.filter((it) => (clients?.includes(it.client) ?? true) && (named ?? it.file) === it.file);
  const kept = blocksOf(ledger.filter((it) => !chosen.includes(it)));
  // The hooks go with the last of Claude Code's servers, and first, so that they never run without a config.
  const isHooksUnused = !kept.some(({ client }) => client === "claude-code");
  const hooks = ledger.filter((it) => it.blocks.length === 0 && (isHooksUnused || chosen.includes(it)));
  return [...new Set([...hooks, ...chosen])].map((adoption) => ({
    client: adoption.client,
    file: adoption.file,
    run: (draft) => ({ lines: undo(draft, home, adoption) }),
  }));
}
