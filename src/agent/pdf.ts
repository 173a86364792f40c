import { once } from "node:events";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { packageFolder } from "../policy/places.ts";
import { failure } from "./failures.ts";

const MAX_PAGES = 2000;
const MAX_SECONDS = 30;
const MAX_MB = 1024;

async function pagesOf(data: Uint8Array, signal?: AbortSignal): Promise<string[]> {
  signal?.throwIfAborted();
  const worker = new Worker(join(packageFolder, "dist", "pdf-text.js"), {
    workerData: { data, maxPages: MAX_PAGES },
    resourceLimits: { maxOldGenerationSizeMb: MAX_MB },
    // INVARIANT: its warnings may quote the file, so they reach neither the protocol nor a log.
    stdout: true,
    stderr: true,
  });
  const limit = new AbortController();
  const [started, before] = [performance.now(), process.memoryUsage.rss()];
  // A worker's own limit does not count buffers, into which a small file can inflate.
  const watch = setInterval(() => {
    if (process.memoryUsage.rss() - before > MAX_MB * 2 ** 20) limit.abort(`It needs over ${MAX_MB} MB.`);
    if (performance.now() - started > MAX_SECONDS * 1000) limit.abort(`It takes over ${MAX_SECONDS} seconds.`);
  }, 50);
  try {
    const [pages] = await once(worker, "message", { signal: AbortSignal.any([limit.signal, signal ?? limit.signal]) });
    return pages as string[];
  } catch (error) {
    throw failure("PDF_UNREADABLE", (limit.signal.reason as string | undefined) ?? (error as Error).message);
  } finally {
    clearInterval(watch);
    await worker.terminate();
  }
}

/** One file at a time, so that the limit on memory is that of the whole proxy. */
let queue: Promise<unknown> = Promise.resolve();

/** A PDF's text, extracted off the event loop. A page that is only a picture is named, so that it is not taken for blank. */
export async function pdfText(data: Uint8Array, signal?: AbortSignal): Promise<string> {
  const reading = queue.then(() => pagesOf(data, signal));
  queue = reading.catch(() => {});
  const pages = await reading;
  if (pages.every((page) => page.trim() === "")) throw failure("PDF_UNREADABLE", "It has no text. It may be a scan.");
  return pages.map((page, at) => `[page ${at + 1}]\n${page.trim() || "(no text could be extracted)"}`).join("\n\n");
}
