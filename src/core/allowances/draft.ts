// A draft lets a chat that has read untrusted text edit one project unasked, since no command runs the edits unseen.
import type { Allowance } from "./allowance.ts";

/** Where one of a client's own tools acts, by real paths. A wrapped tool's call has none, so no draft covers it. */
export interface Place {
  readonly project: string;
  readonly folder: string;
  /** For an edit of a file inside the project, if it is of one of these kinds. */
  readonly file?: "source" | "inert" | undefined;
}

const SOURCE_TYPES = new Set(
  `js jsx mjs cjs ts tsx mts cts vue svelte astro css scss less html py pyi rb php go rs c h cc cpp hpp cs fs java kt scala
  swift m mm dart ex exs erl hs ml clj lua r jl zig sql graphql proto`.split(/\s+/),
);
/** No dot-file or dot-folder, and no spelling that a file system may take for another name. */
const PLAIN_NAME = /^(?![.-])[\p{L}\p{N} _.@$+()[\]-]*[\p{L}\p{N}_)\]]$/u;
/** Installed code, and code that an editor loads as soon as it is saved. */
const LOADED =
  /(^|\/)(node_modules|site-packages|venv)\/|(^|\/)([^/]*\.(config|workspace)\.\w+|build\.(rs|zig)|(setup|conftest|\w*customize)\.py|mix\.exs)$/;

/** The path is relative to the project, and has forward slashes. */
export function isSourceName(path: string): boolean {
  const name = path.normalize("NFKC").toUpperCase().toLowerCase();
  const type = /\.(\w+)$/.exec(name)?.[1] ?? "";
  return SOURCE_TYPES.has(type) && name.split("/").every((it) => PLAIN_NAME.test(it)) && !LOADED.test(name);
}

const CHOSEN = ["UNTRUSTED_CONTROL", "UNTRUSTED_ARGUMENT:*"];

/** A note's viewer loads its images by itself, so only code may hold any link. */
export const editsOfDraft = (project: string): Allowance[] =>
  (["source", "inert"] as const).map((file) => ({
    id: `draft_${file}`,
    kind: "draft",
    place: { project, file },
    args: {},
    othersAreFree: true,
    passes: file === "source" ? [...CHOSEN, "SAVED_LEAK:*"] : CHOSEN,
  }));

/** The command that the person allowed with the diff. INVARIANT: it never passes `RUNS_MARKED`. */
export function commandOfDraft(
  tool: string,
  { description: _forPerson, timeout: _limit, ...fixed }: Readonly<Record<string, unknown>>,
  { project, folder }: Place,
  digest: (value: unknown) => string,
): Allowance {
  const args = Object.entries(fixed).map(([name, value]) => [name, { digest: digest(value) }] as const);
  return {
    id: `draft_${digest([tool, fixed, folder])}`,
    kind: "draft",
    tool,
    place: { project, folder },
    args: { description: {}, timeout: {}, ...Object.fromEntries(args) },
    passes: [...CHOSEN, "PRIVATE_DISCLOSURE:*", "UNTRUSTED_LINK:command", "PRIVATE_ADDRESS:command"],
  };
}
