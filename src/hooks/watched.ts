// Claude Code watches the files that a chat has written or printed. When one changes, it shows the model the change,
// and no hook is told.
import { idOf } from "../store/contexts.ts";
import type { Planner } from "../monitor/release/release.ts";
import { changedAt } from "./files.ts";

/** Far more than Claude Code keeps. */
const MAX_FILES = 1000;

type Stamps = readonly (readonly [path: string, changedAt: number | null])[];

export function makeWatched({ person: { records }, context }: Planner) {
  const key = `hooks/watched/${idOf(context)}`;
  const all = async () => (await records.get<Stamps>(key)) ?? [];
  const stampOf = (path: string) => changedAt(path) ?? null;
  return {
    paths: async () => (await all()).map(([path]) => path),
    changed: async () => (await all()).flatMap(([path, stamp]) => (stampOf(path) === stamp ? [] : [path])),

    /** The model has been told all that it will be of these files as they are. */
    async note(paths: readonly string[]): Promise<void> {
      if (paths.length === 0) return;
      const stamps = [...new Set(paths)].map((path) => [path, stampOf(path)] as const);
      await records.update<Stamps>(key, (old = []) =>
        [...old.filter(([path]) => !paths.includes(path)), ...stamps].slice(-MAX_FILES),
      );
    },
  };
}
