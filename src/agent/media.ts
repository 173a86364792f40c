import { isUtf8 } from "node:buffer";
import { asText, isList, isObject, mapValues, type Json } from "../core/json/json.ts";
import { failure } from "./failures.ts";
import type { FilePart } from "./model.ts";

const MEDIA_BLOCKS: readonly unknown[] = ["image", "audio", "blob"];
const FOR_THE_MODEL = /^(image\/(png|jpeg|gif|webp|heic|heif)|audio\/[\w.+-]+|application\/pdf)$/;
const TEXT = /^text\/|[/+](json|xml|yaml)$/;
const MAX_FILES = 1000;

/** Servers often call a file `application/octet-stream` or the like, and then its bytes have to tell. */
function typeOf(declared: string, data: Buffer): string {
  const type = declared.replace(/;.*/s, "").trim().toLowerCase();
  if (data.subarray(0, 5).includes("%PDF-")) return "application/pdf";
  if (TEXT.test(type) || FOR_THE_MODEL.test(type)) return type;
  if (data.subarray(0, 1024).includes("%PDF-")) return "application/pdf";
  return type.endsWith("/octet-stream") && isUtf8(data) && !data.includes(0) ? "text/plain" : type;
}

/** A file's number. Servers often give one file twice, in `content` and in `structuredContent`. */
function attach(files: FilePart[], mediaType: string, data: Buffer): number {
  const known = files.findIndex((file) => file.mediaType === mediaType && data.equals(file.data as Buffer));
  if (known >= 0) return known + 1;
  if (files.length >= MAX_FILES) throw failure("INPUT_TOO_LONG", `More than ${MAX_FILES} files in one message.`);
  return files.push({ type: "file", mediaType, data });
}

/**
 * A value as text for a model. Each image or file in it is moved to `files`, and a numbered mention takes its place.
 * Undefined for a value that holds none.
 */
export function detachMedia(value: Json, files: FilePart[]): string | undefined {
  let hasMedia = false;
  function detach(part: Json): Json {
    if (isList(part)) return part.map(detach);
    if (!isObject(part)) return part;
    const key = MEDIA_BLOCKS.includes(part["type"]) && "data" in part ? "data" : "blob";
    // A resource need not give its type.
    const { [key]: encoded, mimeType = "uri" in part ? "application/octet-stream" : undefined } = part;
    if (typeof encoded !== "string" || typeof mimeType !== "string") return mapValues(part, detach);

    hasMedia = true;
    // Always bytes: the SDK would take some strings for a URL, or for the id of a file in the person's account.
    const data = Buffer.from(encoded, "base64");
    const mediaType = typeOf(mimeType, data);
    if (TEXT.test(mediaType)) return { ...part, [key]: data.toString() };
    if (!FOR_THE_MODEL.test(mediaType)) throw failure("MEDIA_UNSUPPORTED", `No model takes ${mediaType}.`);
    return { ...part, [key]: `[attachment ${attach(files, mediaType, data)}]` };
  }
  const detached = detach(value);
  return hasMedia ? asText(detached) : undefined;
}
