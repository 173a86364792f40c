// Input that is longer than the model's window: notes are taken on each part, and the task is done from the notes.
import type { Json } from "../core/json/json.ts";
import { PLAIN_TEXT } from "./answer.ts";
import { TooLong } from "./failures.ts";
import { converse, type Conversation } from "./loop.ts";
import type { Message } from "./model.ts";
import type { Spotlight } from "./spotlight.ts";

const MAX_PARTS = 200;
/** Under this, it is the task or the tools that fill the window, and cutting finer will not help. */
const MIN_PART_LENGTH = 400;
/** How much of the window a part's text fills. The rest is for the task and the notes. */
const FILL = 0.6;

export interface LongInput {
  /** The prompt without its data. */
  readonly task: string;
  readonly data: readonly string[];
  /** The earlier questions and answers, without their data. */
  readonly history: readonly Message[];
  readonly spotlight: Spotlight;
}

/** Pieces of at most `length` that add up to the text. Each ends at a line's end or a space, where one is near. */
export function cut(text: string, length: number): string[] {
  const parts: string[] = [];
  for (let from = 0; from < text.length;) {
    let part = text.slice(from, from + length);
    if (from + length < text.length) {
      const end = ["\n", "\\n", " "].map((mark) => part.lastIndexOf(mark) + mark.length).find((at) => at > length / 2);
      part = end ? part.slice(0, end) : part.replace(/[\uD800-\uDBFF]$/, "");
    }
    parts.push(part);
    from += part.length;
  }
  return parts;
}

/** As `converse`. INVARIANT: all of the data is read, or the first refusal stands. */
export async function converseInParts(talk: Conversation, input: LongInput): Promise<Json> {
  const { task, data, history, spotlight } = input;
  const asking = (lead: string, text: string, request: string) => [
    { type: "text" as const, text: `${lead}\n${spotlight.mark(text)}\n\n${request}` },
  ];
  const forNotes =
    `The whole of the data will be used for this task: ${task}\n` +
    "Do not do it yet. List briefly all that this part holds for the task, copying names and numbers exactly. " +
    'If it holds nothing, say "Nothing".';
  let refusal: TooLong;
  let partsLeft = MAX_PARTS;

  async function notesOn(text: string, { tokens, most }: TooLong, whole = text.length): Promise<string[]> {
    const length = Math.floor(text.length * Math.min(0.5, (FILL * most) / tokens));
    if (length < MIN_PART_LENGTH || whole / length > MAX_PARTS) throw refusal;
    const notes: string[] = [];
    for (const part of cut(text, length)) {
      if (partsLeft-- <= 0) throw refusal;
      const content = asking("This is one part of the data:", part, forNotes);
      const reading = converse({ ...talk, history, content, format: PLAIN_TEXT, toolbox: undefined });
      const note = await reading.catch(keepTooLong);
      notes.push(...(note instanceof TooLong ? await notesOn(part, note, whole) : [note as string]));
    }
    return notes;
  }

  let answer = await converse(talk).catch(keepTooLong);
  if (!(answer instanceof TooLong)) return answer;
  refusal = answer;
  // Pictures cannot be cut.
  const parts = [...talk.content, ...(talk.history ?? []).flatMap((it) => (it.role === "user" ? it.content : []))];
  if (parts.some(({ type }) => type === "file") || refusal.tokens > talk.limits.agentTokens) throw refusal;
  for (let text = data.join("\n\n"); answer instanceof TooLong;) {
    const notes = (await notesOn(text, answer)).map((note, at) => `Part ${at + 1}: ${note}`).join("\n\n");
    if (notes.length >= text.length) throw refusal;
    text = notes;
    const lead = "The data was too long to show. These are notes on each of its parts, in order:";
    answer = await converse({ ...talk, history, content: asking(lead, text, `Your task: ${task}`) }).catch(keepTooLong);
  }
  return answer;
}

/** Cutting the prompt's data does not help once it is a tool's result that overflows. */
function keepTooLong(error: unknown): TooLong {
  if (error instanceof TooLong && !error.isAfterTools) return error;
  throw error;
}
