import { join } from "node:path";
import { shippedNames } from "../../policy/load.ts";
import { packsFolder } from "../../policy/places.ts";
import { readDocument } from "../files.ts";

/** By pack, the package names and URL prefixes of the server that it is for. */
export type Packs = ReadonlyMap<string, { readonly matches?: readonly string[] }>;

/** Checking a pack compiles its patterns, which would take most of `init`'s time. */
export const shippedMatches = (): Packs =>
  new Map(shippedNames().map((name) => [name, readDocument(join(packsFolder, `${name}.json`))]));

/** The names that one word of a command line may stand for. */
function namesIn(word: string, isCommand: boolean): string[] {
  const path = word
    .replaceAll("\\", "/")
    .replace(/^--(?:package|from)=|^npm:|^(?:index\.|registry-1\.)?docker\.io\//, "");
  const installed = /.*node_modules\/(?:\.bin\/)?((?:@[^/]+\/)?[^/]+)/.exec(path)?.[1];
  const program = path.replace(/.*\//, "").replace(/\.(exe|cmd|bat)$/i, "");
  const unversioned = path.replace(/(?<=.)(?:@|[=>~]=|:|\[).*/, "");
  // A Python module is its package with underscores.
  return [unversioned, unversioned.replaceAll("_", "-"), installed ?? "", isCommand ? program : ""];
}

/** A prefix ends at a boundary: `https://a.example` is no prefix of `https://a.example.evil`. */
function isBelow(word: string, prefix: string): boolean {
  const base = prefix.replace(/\/$/, "");
  return /^https?:/.test(base) && word.startsWith(base) && /^($|[/?#])/.test(word.slice(base.length));
}

/** The pack for a server, from its command and arguments or its URL. The first word that names one decides. */
export function matchPack(words: readonly string[], packs: Packs): string | undefined {
  for (const [index, word] of words.entries()) {
    const names = namesIn(word, index === 0);
    for (const [name, { matches = [] }] of packs) {
      if (matches.some((match) => names.includes(match) || isBelow(word, match))) return name;
    }
  }
  return undefined;
}
