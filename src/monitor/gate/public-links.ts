// The links that stood whole in the public results which a call's text came from. None of them can hold a secret.
import { isPrivate, joinAll, type Label } from "../../core/label.ts";
import { mayCarrySecret } from "../../core/rules/saved.ts";
import { textsIn } from "../../core/rules/untrusted-text.ts";
import { standingIn } from "../../core/text/new-links.ts";
import { labelOf, type Args, type Labelled } from "../../core/value.ts";
import type { Vault } from "../../store/types.ts";

/** With its title, which for a page is the address that was asked for. */
function publicTextsIn(result: Labelled): string[] {
  const texts = textsIn(result).flatMap(({ value, labels }) => (isPrivate(labels.label) ? [] : [value]));
  return isPrivate(labelOf(result.labels)) ? texts : [...texts, result.about?.title ?? ""];
}

export const NO_LINKS = (): boolean => false;

/** A source that is unknown, or no longer stored, excuses no link. */
export async function publicLinks(vault: Vault, args: Args, context: Label): Promise<(link: string) => boolean> {
  const labels = [context, ...Object.values(args).map((arg) => labelOf(arg.labels))];
  if (!mayCarrySecret(joinAll(labels))) return NO_LINKS;
  const ids = new Set(labels.flatMap(({ doubts = [] }) => doubts).map((doubt) => doubt.replace(/#.*/, "")));
  const results = (await Promise.all([...ids].map((id) => vault.get(id)))).filter((it) => it !== undefined);
  // Most texts hold no link, so the sources are searched only once one is found.
  let links: ReadonlySet<string> | undefined;
  return (link) => (links ??= new Set(results.flatMap(publicTextsIn).flatMap((it) => [...standingIn(it)]))).has(link);
}
