// One question to a sub-agent's model, alone or after earlier ones.
import { asText, type Json } from "../core/json/json.ts";
import { converse, type Conversation } from "./loop.ts";
import { converseInParts } from "./parts.ts";
import type { Opening, Reader } from "./reader.ts";
import { documentsIn, makeLayout, type Exchange } from "./sources.ts";
import type { Spotlight } from "./spotlight.ts";

interface Question {
  readonly reader: Reader;
  readonly spotlight: Spotlight;
  readonly earlier: readonly Exchange[];
  readonly opening: Opening;
  /** Whether input that is too long may be read in parts. */
  readonly mayCut: boolean;
}

/** The validated answer, and the conversation with this question added. Throws a `Refusal`. */
export async function ask(
  settings: Omit<Conversation, "content" | "spotlightRule">,
  { reader, spotlight, earlier: stored, opening, mayCut }: Question,
): Promise<{ value: Json; conversation: Exchange[] }> {
  const { model, signal } = settings;
  const { prompt, reminder, task } = opening;
  const earlier: Exchange[] = [];
  for (const it of stored) earlier.push({ ...it, sources: await reader.transcribe(it.sources, model, signal) });
  const sources = await reader.transcribe(opening.sources, model, signal);
  const before = earlier.flatMap((it) => it.sources);
  const layout = makeLayout(spotlight, model, [...before, ...sources.slice(0, opening.shared)].at(-1));

  const talk: Conversation = {
    ...settings,
    spotlightRule: spotlight.rule,
    history: layout.history(earlier),
    content: layout.content(sources, prompt),
    reminder,
    async transcribe(files, stop) {
      const attached = await reader.transcribe(files, model, stop);
      reader.fetched.push(...attached);
      return layout.content(attached);
    },
  };
  // A follow-up reads the documents again, since the notes for the last question may lack what this one needs.
  const inParts = () =>
    converseInParts(talk, {
      task,
      data: [...documentsIn([...before, ...sources]).map((it) => `${it.title}:\n${it.text}`), ...opening.inline],
      history: layout.history(earlier.map((it) => ({ ...it, sources: [] }))),
      spotlight,
    });
  const value = await (mayCut ? inParts() : converse(talk));
  const exchange = { sources: [...sources, ...reader.fetched], prompt, answer: asText(value) };
  return { value, conversation: [...earlier, exchange] };
}
