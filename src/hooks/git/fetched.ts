// Finds the commits that a repository has from strangers: from a pull request, or from a remote that is not the person's.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runGit } from "../../monitor/git.ts";
import { attempt } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { isTrustedSource } from "../../policy/trusted-sources.ts";
import type { GitUse } from "../shell/footprint.ts";
import { PULL_REQUEST } from "../shell/git.ts";
import { positional } from "../shell/targets.ts";
import { UNKNOWN } from "../shell/words.ts";
import { linesOf, settingsOf, type Repository } from "./repository.ts";

/** What came from strangers between one look and the next. */
export interface Fetched {
  /** It has a mark until the person reviews these commits. */
  readonly resource: string;
  readonly tips: readonly string[];
  readonly commits: readonly string[];
  /** Each file that they change, with the ids of what it holds in them. */
  readonly files: readonly (readonly [name: string, blobs: readonly string[]])[];
  /** There were too many to list them all, so a working tree that they reach is marked as a whole. */
  readonly isVast: boolean;
  /** Where the person's own branches stood. */
  readonly bases: readonly string[];
}

export interface Remotes {
  readonly own: readonly string[];
  readonly others: readonly string[];
  readonly ownAddresses: readonly string[];
  /** A plain `git fetch` brings pull requests too. */
  readonly bringsRequests: boolean;
}

/** As FETCH_HEAD spells it. */
const plainAddress = (url: string): string => url.replace(/^(\w+:\/\/)?[^/]*@/, "$1").replace(/(\.git)?\/*$/, "");

/** The person's own are `origin`, `upstream`, the one that their main branch follows, and those that the config trusts. */
export async function remotesOf({ root }: Repository, config: Config): Promise<Remotes> {
  const [settings, listed] = await Promise.all([settingsOf(root), linesOf(root, ["remote", "-v"])]);
  const followed = settings.flatMap((it) => /^branch\.(?:main|master)\.remote=(.*)/.exec(it)?.[1] ?? []);
  const all = listed.flatMap((line) => {
    const [, name, url = ""] = /^(\S+)\t(.*) \(fetch\)/.exec(line) ?? [];
    if (name === undefined) return [];
    const isTrusted = url.startsWith("https://") && isTrustedSource(config, url);
    return { name, url, isOwn: isTrusted || ["origin", "upstream", ...followed].includes(name) };
  });
  const own = all.filter(({ isOwn }) => isOwn);
  return {
    own: own.map(({ name }) => name),
    others: all.filter(({ isOwn }) => !isOwn).map(({ name }) => name),
    ownAddresses: own.map(({ url }) => plainAddress(url)),
    bringsRequests: settings.some((it) => /^remote\..*\.fetch=/.test(it) && PULL_REQUEST.test(it)),
  };
}

export const isFetch = ({ command, args }: GitUse): boolean =>
  /^(fetch|pull)$/.test(command) || (command === "remote" && args.some((it) => /^(update|show|-f|--fetch)$/.test(it)));

const TAKES_VALUE = /^(-[Xsoj]|--(strategy(-option)?|server-option|shallow-(since|exclude)|cleanup|filter))$/;

/** The remote and the refspecs. */
const operandsOf = (args: readonly string[]): string[] =>
  positional(args.filter((_arg, at) => !TAKES_VALUE.test(args[at - 1] ?? ""))).filter((it) => !/^\d{1,9}$/.test(it));

/** Going by the command, before it runs. What it did bring is looked at afterwards. */
export function mayBringStrangers({ command, args }: GitUse, remotes: Remotes): boolean {
  const names = operandsOf(args).filter((it) => !/^(update|show)$/.test(it));
  const [remote] = names;
  if (remotes.bringsRequests || names.some((it) => PULL_REQUEST.test(it) || /^[\da-f]{40}/.test(it))) return true;
  const takesAll = args.some((it) => /^--(all|multiple)$/.test(it)) || (command === "remote" && remote === undefined);
  return takesAll ? remotes.others.length > 0 : remote !== undefined && remote !== "." && !remotes.own.includes(remote);
}

/** Whether a branch or a remote's refs will still say where its commits came from, once FETCH_HEAD is overwritten. */
function leavesRecord({ command, args }: GitUse, { others }: Remotes): boolean {
  const [remote, ...refspecs] = operandsOf(args);
  if (command === "remote" || remote === undefined || others.includes(remote)) return refspecs.every(isNoRequest);
  return refspecs.length > 0 && refspecs.every((it) => /:(refs\/heads\/|(?!refs\/|tags\/))\w/.test(it));
}

const isNoRequest = (refspec: string): boolean => /^\w[\w./-]*$/.test(refspec) && !PULL_REQUEST.test(refspec);

/** Whether a line may fetch a stranger's commits, and lose git's record of that before any hook can look. */
export function losesTrack(uses: readonly GitUse[], remotes: Remotes): boolean {
  return uses.some((use, at) => {
    if (!isFetch(use) || !(mayBringStrangers(use, remotes) || use.args.join().includes(UNKNOWN))) return false;
    const later = uses.slice(at + 1);
    const mayDropRefs = later.some((it) => /^(branch|remote|update-ref|reflog)$/.test(it.command) && !isFetch(it));
    const isForgotten = later.some(isFetch) || use.args.some((it) => /^--(no-write-f|dry|prefetch)/.test(it));
    return isForgotten && (mayDropRefs || !leavesRecord(use, remotes));
  });
}

function inLastFetch({ own }: Repository, { ownAddresses }: Remotes): string[] {
  const lines = attempt(() => readFileSync(join(own, "FETCH_HEAD"), "utf8"))?.split("\n") ?? [];
  return lines.filter(Boolean).flatMap((line) => {
    const [id = "", , from = ""] = line.split("\t");
    const address = from.replace(/^(branch|tag) '\S*' of /, "");
    return from.endsWith(" of .") || ownAddresses.includes(plainAddress(address)) ? [] : [id];
  });
}

/** The entries in the logs of some refs that match a pattern, each with whether it tells of a fetch from strangers. */
async function logEntries(root: string, remotes: Remotes, refs: readonly string[], patterns: readonly string[]) {
  const greps = patterns.map((it) => `--grep-reflog=${it}`);
  const args = ["log", "-g", "--ignore-missing", "--no-show-signature", "--format=%H %P%x09%gs", "-E", ...greps];
  return (await linesOf(root, [...args, ...refs, "--"])).map((line) => {
    const [ids = "", entry = ""] = line.split("\t");
    const [id = "", , merged] = ids.split(" ");
    // A rebase adds its step to the command, as in `pull --rebase (finish): …`.
    const [command = "", ...given] = entry.replace(/( \(\w+\))?: .*/, "").split(" ");
    const use = { folder: root, command, args: given };
    const isStrangers = !isFetch(use) || mayBringStrangers(use, { ...remotes, bringsRequests: false });
    return { id: entry.includes(": Merge made") ? (merged ?? id) : id, given, isStrangers };
  });
}

/** Git logs a merge of FETCH_HEAD by its id. */
const FROM_FETCHES = ["^(fetch|pull) ", "^(checkout|reset|branch): .* FETCH_HEAD$", "^merge [0-9a-f]{40}"];

/** A later fetch overwrites FETCH_HEAD, but the logs of HEAD and of the branches still say what was taken from it. */
async function inBranchLogs({ root }: Repository, remotes: Remotes): Promise<string[]> {
  const entries = await logEntries(root, remotes, ["--branches", "HEAD"], FROM_FETCHES);
  return entries.filter(({ isStrangers }) => isStrangers).map(({ id }) => id);
}

/** Tells the refs that a refspec has filled from strangers, which may stand among those of the person's own remote. */
async function filledByStrangers({ root }: Repository, remotes: Remotes): Promise<(ref: string) => boolean> {
  const entries = await logEntries(root, remotes, ["--remotes"], ["^(fetch|pull) .*:(refs/)?remotes/"]);
  const logged = entries.flatMap(({ given, isStrangers }) => {
    const [remote = "", ...refspecs] = operandsOf(given);
    return refspecs.filter((it) => isStrangers && (PULL_REQUEST.test(it) || !remotes.own.includes(remote)));
  });
  const configured = (await settingsOf(root)).flatMap((it) => /^remote\..*\.fetch=(.*)/.exec(it)?.[1] ?? []);
  const targets = [...logged, ...configured.filter((it) => PULL_REQUEST.test(it))].flatMap((refspec) => {
    const target = /:(?:refs\/)?(remotes\/.*)/.exec(refspec)?.[1];
    return target === undefined ? [] : [`refs/${target}`.split("*")];
  });
  return (ref) =>
    targets.some(([start = "", end]) =>
      end === undefined ? ref === start : ref.startsWith(start) && ref.endsWith(end),
    );
}

/** Where the local branches stand, where the person's remotes do, and what else has been fetched. */
export async function tipsOf(repository: Repository, remotes: Remotes) {
  const refs = await linesOf(repository.root, ["for-each-ref", "--format=%(refname) %(objectname)"]);
  const idsWhere = (test: (ref: string) => boolean) =>
    refs.filter((it) => test(it.replace(/ .*/, ""))).map((it) => it.replace(/.* /, ""));
  const isFilled = await filledByStrangers(repository, remotes);
  const isRequest = (ref: string) =>
    /^refs\/(remotes\/[^/]+\/)?(pr|pull|mr|merge-requests)\/\d/.test(ref) || isFilled(ref);
  const isOwn = (ref: string) => !isRequest(ref) && remotes.own.some((it) => ref.startsWith(`refs/remotes/${it}/`));
  const fetched = idsWhere((ref) => isRequest(ref) || (ref.startsWith("refs/remotes/") && !isOwn(ref)));
  return {
    local: idsWhere((ref) => ref.startsWith("refs/heads/")),
    published: idsWhere(isOwn),
    strangers: [
      ...new Set([...fetched, ...inLastFetch(repository, remotes), ...(await inBranchLogs(repository, remotes))]),
    ],
  };
}

export const range = (tips: readonly string[], bases: readonly string[]): string[] => [
  ...tips,
  ...bases.map((id) => `^${id}`),
];

export const commitsIn = (root: string, revisions: readonly string[], ...options: string[]): Promise<string[]> =>
  linesOf(root, ["rev-list", "--ignore-missing", ...options, "--stdin"], revisions);

const LOG = "log --ignore-missing --root --no-show-signature --no-ext-diff --no-textconv --no-color --no-renames";
const log = (root: string, revisions: readonly string[], options: string) =>
  runGit(root, `${LOG} ${options} --stdin`.split(" "), `${revisions.join("\n")}\n`);

/** The commits in a range with all their changes, for the person. Undefined if that is too much to keep. */
export const patchOf = (root: string, revisions: readonly string[]): Promise<string | undefined> =>
  log(root, revisions, "--cc -p --text --format=fuller").catch(() => undefined);

export async function filesIn(root: string, revisions: readonly string[]): Promise<Fetched["files"]> {
  const raw = await log(root, revisions, "-c --raw --no-abbrev -z --format=");
  const files = new Map<string, string[]>();
  for (const [, blob = "", name = ""] of raw.matchAll(/:[^\0]* ([\da-f]{40,}) [A-Z]+\0([^\0]+)\0/g))
    files.set(name, [...(files.get(name) ?? []), blob]);
  return [...files];
}
