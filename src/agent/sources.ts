// What a sub-agent reads, and how it is laid out in messages. Long texts and files come before the question and are
// written the same way each time, so that a model which has read them once need not read them again.
import type { Json } from "../core/json/json.ts";
import type { FilePart, Message, Model, UserPart } from "./model.ts";
import type { Spotlight } from "./spotlight.ts";

export interface Document {
  readonly type: "document";
  readonly title: string;
  readonly text: string;
  /** An outsider may have written it. */
  readonly isMarked: boolean;
}

export type Source = Document | FilePart;

/** One question of a conversation, with all that was read for it. It names no provider, so any model can go on from it. */
export interface Exchange {
  readonly sources: readonly Source[];
  readonly prompt: string;
  readonly answer: string;
}

/** On the last part of a prefix that later requests will repeat. Anthropic caches nothing without it. */
export const CACHE_END = { anthropic: { cacheControl: { type: "ephemeral" } } };

export const documentsIn = (sources: readonly Source[]): Document[] =>
  sources.filter((source) => source.type === "document");

export const toStored = (exchanges: readonly Exchange[]): Json =>
  exchanges.map(({ sources, ...rest }) => ({
    ...rest,
    sources: sources.map((it): Json =>
      it.type === "file"
        ? { type: it.type, mediaType: it.mediaType, data: Buffer.from(it.data as Uint8Array).toString("base64") }
        : { ...it },
    ),
  }));

export const fromStored = (stored: Json): Exchange[] =>
  (stored as unknown as Exchange[]).map(({ sources, ...rest }) => ({
    ...rest,
    sources: sources.map((it) => (it.type === "file" ? { ...it, data: Buffer.from(it.data as string, "base64") } : it)),
  }));

/** Writes messages for one model. `lastCached` is the source with which the repeated prefix ends. */
export function makeLayout({ mark }: Spotlight, { takesCacheEnd }: Pick<Model, "takesCacheEnd">, lastCached?: Source) {
  function partOf(source: Source): UserPart {
    const part: UserPart =
      source.type === "file"
        ? source
        : { type: "text", text: `${source.title}:\n${source.isMarked ? mark(source.text) : source.text}\n\n` };
    return takesCacheEnd && source === lastCached ? { ...part, providerOptions: CACHE_END } : part;
  }

  /** Texts in a row become one, since some servers take no list of parts. */
  function content(sources: readonly Source[], prompt = ""): UserPart[] {
    const parts: UserPart[] = [];
    for (const part of [...sources.map(partOf), ...(prompt ? [{ type: "text" as const, text: prompt }] : [])]) {
      const last = parts.at(-1);
      if (part.type !== "text" || last?.type !== "text" || last.providerOptions) parts.push(part);
      else parts[parts.length - 1] = { ...part, text: last.text + part.text };
    }
    return parts;
  }

  const history = (exchanges: readonly Exchange[]): Message[] =>
    exchanges.flatMap(({ sources, prompt, answer }): Message[] => [
      { role: "user", content: content(sources, prompt) },
      { role: "assistant", content: [{ type: "text", text: answer || "(nothing)" }] },
    ]);

  return { content, history };
}
