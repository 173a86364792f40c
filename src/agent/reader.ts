import { asText } from "../core/json/json.ts";
import { isUntrusted, type Label } from "../core/label.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import type { Piece } from "../monitor/queries.ts";
import { failure } from "./failures.ts";
import { detachMedia } from "./media.ts";
import type { FilePart, Model, UserPart } from "./model.ts";
import type { Spotlight } from "./spotlight.ts";

export interface Untrusted {
  readonly text: string;
  readonly label: Label;
}

/** Writes values out for a sub-agent's model, with outsiders' text marked. */
export interface Reader {
  /** The untrusted text so far, for the detector. */
  readonly untrusted: readonly Untrusted[];
  /** The first message, the task without its data, and that data. */
  open(pieces: readonly Piece[]): { content: UserPart[]; reminder: string; task: string; data: string[] };
  /** Puts its text in place of each PDF that the model does not take, and adds that text to `data`. */
  transcribe(parts: readonly UserPart[], model: Model, signal?: AbortSignal, data?: string[]): Promise<UserPart[]>;
  /** A value as the model gets it. Its images and files are added to `files`. */
  read(item: Labelled, files: FilePart[]): string;
}

export function makeReader(context: () => Label, spotlight: Spotlight, maxLength: number): Reader {
  let room = maxLength;
  const untrusted: Untrusted[] = [];

  function count(text: string, label: Label, fileBytes = 0): void {
    room -= text.length + fileBytes;
    if (room < 0) throw failure("INPUT_TOO_LONG", `The input is over limits.messageBytes (${maxLength}).`);
    if (isUntrusted(label)) untrusted.push({ text, label });
  }

  function take(item: Labelled, files: FilePart[]): { text: string; label: Label } {
    const label = labelOf(item.labels);
    const attached = files.length;
    // The stored text keeps what parsing loses, such as the digits of a long number.
    const text = detachMedia(item.value, files) ?? item.text ?? asText(item.value);
    const fileBytes = files.slice(attached).reduce((sum, { data }) => sum + (data as Uint8Array).length, 0);
    count(text, label, fileBytes);
    return { text, label };
  }

  function read(item: Labelled, files: FilePart[]): string {
    const { text, label } = take(item, files);
    return isUntrusted(label) ? spotlight.mark(text) : text;
  }

  function open(pieces: readonly Piece[]) {
    const files: FilePart[] = [];
    // A prompt that is one value holds its own task, which a fence would tell the model to ignore.
    const isMarked = spotlight.rule !== "" && pieces.some((piece) => typeof piece === "string");
    let prompt = "";
    let task = "";
    const data: string[] = [];
    for (const piece of pieces) {
      const { text, label } = typeof piece === "string" ? { text: piece, label: undefined } : take(piece, files);
      const isData = isMarked && label !== undefined && isUntrusted(label);
      prompt += isData ? `\n${spotlight.mark(text)}\n` : text;
      const isLeftOut = label !== undefined && (isUntrusted(label) || text.length > 200);
      if (isLeftOut) data.push(text);
      task += isLeftOut ? "[the data above]" : text;
    }
    // Models lean towards what they read last.
    const reminder = isMarked ? `\n\nYour task, again: ${task}` : "";
    const text = untrusted.length > 0 ? prompt + reminder : prompt;
    return { content: [...files, { type: "text" as const, text }], reminder, task, data };
  }

  async function transcribe(parts: readonly UserPart[], { pdf }: Model, signal?: AbortSignal, data?: string[]) {
    const sent = [...parts];
    for (const [index, part] of parts.entries()) {
      if (!pdf || part.type !== "file" || part.mediaType !== "application/pdf") continue;
      const { pdfText } = await import("./pdf.ts");
      const text = await pdfText(part.data as Uint8Array, signal).catch((error: unknown) => {
        if (pdf === "text") throw error;
      });
      if (text === undefined) continue;
      // The context already covers the value that held the file.
      count(text, context());
      data?.push(`Attachment ${index + 1}:\n${text}`);
      sent[index] = { type: "text", text: `Attachment ${index + 1}:\n${spotlight.mark(text)}\n` };
    }
    return sent;
  }

  return { untrusted, open, read, transcribe };
}
