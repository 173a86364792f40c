import type { Config } from "../../policy/schema.ts";
import { knownToSites } from "../../core/allowances/site.ts";
import { labelsOfPaths } from "../../core/figures.ts";
import { expand, follow, parseHandle, pathsIn, type Lookup } from "../../core/handles.ts";
import { joinAll, TRUSTED } from "../../core/label.ts";
import { fromOutcome, privacyOf } from "../../core/learned.ts";
import { chosenBy } from "../../core/text/own-links.ts";
import { joinedWith, labelOf, type Labelled } from "../../core/value.ts";
import { chatStatesOf } from "../../store/chat-states.ts";
import { figuresShown } from "../../store/figures.ts";
import type { Person } from "../../store/types.ts";
import { learn } from "../release/learn.ts";
import type { Monitor, Turn } from "../types.ts";
import { withVouches } from "../endorsements.ts";

async function load({ vault, records }: Person, id: string): Promise<Labelled | undefined> {
  const item = await vault.get(id);
  return item && withVouches(records, id, item);
}

/** Loads the values that the planner has named, given the paths that it wrote after each id. */
async function loadAll(turn: Turn, paths: ReadonlyMap<string, string>): Promise<Lookup> {
  if (paths.size === 0) return () => undefined;
  const written = [...paths.values()];
  const hasDigits = /\d\D*\d/.test(written.join(""));
  // A part that a private figure has picked is as private as that figure.
  const pickers = hasDigits ? labelsOfPaths(written, await figuresShown(turn.person, turn.context)) : [];
  const sites = (await chatStatesOf(turn.person).get(turn.context)).allowances;
  const found = new Map<string, Labelled>();
  for (const [at, id] of [...paths.keys()].entries()) {
    const [whole, picker] = [knownToSites(await load(turn.person, id), id, sites), privacyOf(pickers[at] ?? TRUSTED)];
    if (whole) found.set(id, joinedWith({ ...whole, labels: chosenBy(whole.labels, picker) }, picker));
  }
  // Whether a path exists, and whatever becomes of a call that takes the value, depends on it.
  await learn(turn, fromOutcome(joinAll([...found.values()].map(({ labels }) => labelOf(labels)))));
  return (id) => found.get(id);
}

async function find(turn: Turn, handle: string) {
  const { id, steps } = parseHandle(handle);
  const lookup = await loadAll(turn, new Map([[id, JSON.stringify(steps)]]));
  const { source, about, labels } = lookup(id) ?? {};
  return { id, steps, item: follow(id, steps, lookup), source, tool: about?.tool ?? labels?.origin?.tool };
}

/** The way from the planner's handles to their values. */
export function makeValues({ limits }: Config): Pick<Monitor, "lookup" | "expand" | "resolve" | "find"> {
  return {
    find,
    lookup: (turn, written) => loadAll(turn, pathsIn(written)),
    resolve: async (turn, handle) => (await find(turn, handle)).item,

    expand: async (turn, args) => expand(args, await loadAll(turn, pathsIn(args)), limits.messageBytes),
  };
}
