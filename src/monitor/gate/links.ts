// Remembers the links that a planner has read since it was shown untrusted text, so that it may follow them.
import { stringsIn, type Json } from "../../core/json/json.ts";
import { isUntrusted, type Label } from "../../core/label.ts";
import { isWebUrl } from "../../core/text/hosts.ts";
import { keysOfUrl, linksRead } from "../../core/text/links-read.ts";
import { labelOf, plainArgs, type Args, type Labelled } from "../../core/value.ts";
import { digestOf } from "../../store/ids.ts";
import type { Context, Person } from "../../store/types.ts";
import type { LabelledResult, Turn } from "../types.ts";

const MAX_KEPT = 5000;

interface Kept {
  readonly epoch: string;
  readonly at: number;
  readonly digests: readonly string[];
}

export type IsLinkRead = (url: string) => boolean;

const keyOf = ({ id }: Context): string => `links/${id}`;
const short = (key: string): string => digestOf(key).slice(0, 20);

export async function linksOfChat({ records }: Person, context: Context): Promise<IsLinkRead> {
  const kept = isUntrusted(context.label) ? await records.get<Kept>(keyOf(context)) : undefined;
  const digests = kept?.epoch === context.epoch ? kept.digests : [];
  return (url) => keysOfUrl(url).some((key) => digests.includes(short(key)));
}

export async function rememberLinks({ person, context: key }: Pick<Turn, "person" | "context">, links: string[]) {
  if (links.length === 0) return;
  const [context, added] = [await person.contexts.get(key), links.map(short)];
  await person.records.update<Kept>(keyOf(context), (old) => {
    const known = old?.epoch === context.epoch ? old.digests : [];
    const digests = [...new Set([...known, ...added])];
    if (digests.length === known.length) return old;
    return { epoch: context.epoch, at: Date.now(), digests: digests.slice(-MAX_KEPT) };
  });
}

/** The links in a text that is put before a model. What untrusted control or a sub-agent has made may hold its own. */
export function linksInPiece(piece: string | Labelled, planner: Label): string[] {
  if (typeof piece === "string") return isUntrusted(planner) ? [] : linksRead(piece);
  // A page that a client's own model retold has a source only if trusted control wrote the prompt.
  if (piece.source && labelOf(piece.labels).byAgent && piece.about?.tool === "WebFetch") return linksRead(piece.value);
  const isOriginal = !labelOf(piece.labels).byAgent && (piece.labels.origin !== undefined || !isUntrusted(planner));
  return isOriginal ? linksRead(piece.value) : [];
}

/** What a call wrote that its result could repeat. A URL has passed the gate with its host, and only the rest is new. */
export function writtenIn(args: Json, isLinkRead: IsLinkRead): string[] {
  const rest = (url: string) => url.replace(/^https?:\/\/[^/?#]*/i, "");
  return stringsIn(args).flatMap((text) => (isLinkRead(text) ? [] : isWebUrl(text) ? rest(text) : text));
}

/** The links in the result of a call that untrusted control made. Text that was written through the proxy has none. */
export function linksInResult({ data, error, mark }: LabelledResult, args: Args, isLinkRead: IsLinkRead): string[] {
  if (error || (mark && isUntrusted(mark))) return [];
  return linksRead(data.value, writtenIn(Object.values(plainArgs(args)), isLinkRead));
}

/** Remembers those links for a planner that has read untrusted text. */
export async function rememberLinksIn(turn: Turn, result: LabelledResult, args: Args): Promise<void> {
  const isLinkRead = await linksOfChat(turn.person, await turn.person.contexts.get(turn.context));
  await rememberLinks(turn, linksInResult(result, args, isLinkRead));
}
