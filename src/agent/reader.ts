import { asText } from "../core/json/json.ts";
import { isUntrusted, type Label } from "../core/label.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import type { Piece } from "../monitor/queries.ts";
import { failure } from "./failures.ts";
import { detachMedia } from "./media.ts";
import type { FilePart, Model } from "./model.ts";
import { documentsIn, type Document, type Exchange, type Source } from "./sources.ts";
import type { Spotlight } from "./spotlight.ts";

/** A longer value goes before the prompt, as a document. A shorter one reads better where the caller put it. */
const MAX_INLINE = 1000;
/** A longer trusted value is not repeated with the task. */
const MAX_REPEATED = 200;

export interface Untrusted {
  readonly text: string;
  readonly label: Label;
}

export interface Opening {
  /** What comes before the prompt. */
  readonly sources: readonly Source[];
  /** How many of those, from the first, are the same for every item of `each`. */
  readonly shared: number;
  readonly prompt: string;
  readonly reminder: string;
  /** The prompt without its data. */
  readonly task: string;
  /** The data that `prompt` holds and `task` does not. */
  readonly inline: readonly string[];
}

export type Reader = ReturnType<typeof makeReader>;

/** Writes values out for a sub-agent's model, with outsiders' text marked. */
export function makeReader(
  context: () => Label,
  spotlight: Spotlight,
  maxLength: number,
  earlier: readonly Exchange[] = [],
) {
  let room = maxLength;
  /** The untrusted text so far, for the detector. */
  const untrusted: Untrusted[] = [];
  /** What its tools have given, for a later question. */
  const fetched: Source[] = [];
  const documents = earlier.flatMap(({ sources }) => documentsIn(sources));

  function spend(length: number): void {
    if ((room -= length) < 0) throw failure("INPUT_TOO_LONG", `The input is over limits.messageBytes (${maxLength}).`);
  }

  const sizeOf = (sources: readonly Source[]) =>
    sources.reduce((sum, it) => sum + (it.type === "file" ? (it.data as Uint8Array) : it.text).length, 0);

  function count(text: string, label: Label): void {
    spend(text.length);
    if (isUntrusted(label)) untrusted.push({ text, label });
  }

  /** A value's images and files are added to `files`. */
  function take(item: Labelled, files: FilePart[]): { text: string; isMarked: boolean } {
    const label = labelOf(item.labels);
    const attached = files.length;
    // The stored text keeps what parsing loses, such as the digits of a long number.
    const text = detachMedia(item.value, files) ?? item.text ?? asText(item.value);
    spend(sizeOf(files.slice(attached)));
    count(text, label);
    return { text, isMarked: isUntrusted(label) };
  }

  /** A part of a tool's result, as the model gets it. `input` holds the call's arguments. */
  function read(item: Labelled, files: FilePart[], { toolName, input }: { toolName: string; input: string }): string {
    const { text, isMarked } = take(item, files);
    fetched.push({ type: "document", title: `What ${toolName} gave`, text: `For ${input}:\n${text}`, isMarked: true });
    return isMarked ? spotlight.mark(text) : text;
  }

  /** `isShared` says whether a value is the same for every item of `each`. */
  function open(pieces: readonly Piece[], isShared: (value: Labelled) => boolean = () => true): Opening {
    for (const { sources, prompt, answer } of earlier) spend(sizeOf(sources) + prompt.length + answer.length);
    // A prompt that is one value holds its own task, which a fence would tell the model to ignore.
    const hasTask = pieces.some((piece) => typeof piece === "string");
    const isMarking = hasTask && spotlight.rule !== "";
    const [files, sources, inline]: [FilePart[], Source[], string[]] = [[], [], []];
    const written = pieces.map((piece) => (typeof piece === "string" ? { prompt: piece, task: piece } : undefined));
    let isFenced = false;

    function place(item: Labelled): { prompt: string; task: string } {
      const attached = files.length;
      const { text, isMarked } = take(item, files);
      sources.push(...files.slice(attached));
      if (hasTask && text.length > MAX_INLINE) {
        const known = documents.find((it) => it.text === text && it.isMarked === isMarked);
        const document: Document = known ?? {
          type: "document",
          title: `Document ${documents.length + 1}`,
          text,
          isMarked,
        };
        if (!known) for (const list of [documents, sources]) list.push(document);
        const mention = `[${document.title} above]`;
        return { prompt: mention, task: mention };
      }
      const isLeftOut = isMarked || text.length > MAX_REPEATED;
      if (isLeftOut) inline.push(text);
      isFenced ||= isMarking && isMarked;
      const prompt = isMarking && isMarked ? `\n${spotlight.mark(text)}\n` : text;
      return { prompt, task: isLeftOut ? "[the data above]" : text };
    }

    for (const [at, piece] of pieces.entries())
      if (isShared(piece as Labelled)) written[at] ??= place(piece as Labelled);
    const shared = sources.length;
    for (const [at, piece] of pieces.entries()) written[at] ??= place(piece as Labelled);
    const [prompt, task] = [written.map((it) => it?.prompt).join(""), written.map((it) => it?.task).join("")];
    // Models lean towards what they read last.
    const reminder = isMarking ? `\n\nYour task, again: ${task}` : "";
    return { sources, shared, prompt: isFenced ? prompt + reminder : prompt, reminder, task, inline };
  }

  /** Puts its text in place of each PDF that the model does not take. */
  async function transcribe(sources: readonly Source[], { pdf }: Model, signal?: AbortSignal): Promise<Source[]> {
    const sent = [...sources];
    const files = sources.filter((source) => source.type === "file");
    for (const [index, file] of files.entries()) {
      if (!pdf || file.mediaType !== "application/pdf") continue;
      const { pdfText } = await import("./pdf.ts");
      const text = await pdfText(file.data as Uint8Array, signal).catch((error: unknown) => {
        if (pdf === "text") throw error;
      });
      if (text === undefined) continue;
      // The context already covers the value that held the file.
      count(text, context());
      sent[sources.indexOf(file)] = { type: "document", title: `Attachment ${index + 1}`, text, isMarked: true };
    }
    return sent;
  }

  return { untrusted, fetched, open, read, transcribe };
}
