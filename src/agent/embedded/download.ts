import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, existsSync, statSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { pipeline } from "node:stream/promises";
import { DEFAULT_WEIGHTS, HUB_REFERENCE } from "../../policy/agent-schema.ts";
import { Problem } from "../../core/problem.ts";
import { networkFetch } from "../../network/fetch.ts";

export interface Remote {
  readonly url: string;
  readonly hash: { readonly algorithm: string; readonly hex: string };
  readonly bytes?: number;
}

const MAX_REDIRECTS = 5;

/** `DEFAULT_WEIGHTS` at one commit, so that neither the hub nor a mirror can put another file in its place. */
const PINNED = {
  commit: "e87f176479d0855a907a41277aca2f8ee7a09523",
  bytes: 2_740_937_888,
  hash: { algorithm: "sha256", hex: "00fe7986ff5f6b463e62455821146049db6f9313603938a70800d1fb69ef11a4" },
};

const failed = (why: string, next = "Try again: what has arrived is kept.") =>
  new Problem("DOWNLOAD_FAILED", `The download failed: ${why}.`, next);

function unreachable(url: string, error: unknown): never {
  const { cause, message } = error as Error & { cause?: { code?: string } };
  throw failed(`${new URL(url).host}: ${cause?.code ?? message}`);
}

/** The hub gives a file's size and SHA-256 in the headers of its own answer, before any redirect to its storage. */
export async function onHub(name: string): Promise<Remote & { bytes: number }> {
  const [, repository, file] = HUB_REFERENCE.exec(name) ?? [];
  const hub = (process.env["HF_ENDPOINT"] || "https://huggingface.co").replace(/\/+$/, "");
  const { commit, ...pinned } = PINNED;
  if (name === DEFAULT_WEIGHTS) return { url: `${hub}/${repository}/resolve/${commit}/${file}`, ...pinned };
  let url = `${hub}/${repository}/resolve/main/${file}`;
  for (let hops = 0; hops < MAX_REDIRECTS; hops++) {
    const init = { method: "HEAD", redirect: "manual", headers: { "accept-encoding": "identity" } } as const;
    const { status, headers } = await networkFetch(url, { ...init, signal: AbortSignal.timeout(30_000) }).catch(
      (error: unknown) => unreachable(url, error),
    );
    if (status >= 400) throw failed(`the hub answers ${status} for ${name}`, "Check the name, or give a .gguf file.");
    const location = headers.get("location");
    if (location && !headers.has("x-linked-etag")) {
      url = new URL(location, url).href;
      continue;
    }
    const hex = /\b[0-9a-f]{64}\b/.exec(headers.get("x-linked-etag") ?? headers.get("etag") ?? "")?.[0];
    const bytes = Number(headers.get("x-linked-size") ?? headers.get("content-length"));
    if (hex && bytes > 0) return { url, bytes, hash: { algorithm: "sha256", hex } };
    break;
  }
  throw failed(`the hub gives no SHA-256 and size for ${name}`, "Download it yourself, and give its path.");
}

/** Named by the hash, so that the start of one version is never joined to the rest of another. */
const partOf = (file: string, { hash }: Remote) => `${file}.${hash.hex.slice(0, 16)}.part`;

export const bytesSoFar = (file: string, remote: Remote): number =>
  existsSync(partOf(file, remote)) ? statSync(partOf(file, remote)).size : 0;

/** Whether a reply's headers fit the file from that byte on. A network's sign-in page comes with status 200 too. */
function isTheFile(headers: Headers, from: number, bytes: number | undefined): boolean {
  const [length, start] = [headers.get("content-length"), /\d+/.exec(headers.get("content-range") ?? "")?.[0]];
  const isWhole = length === null || bytes === undefined || Number(length) === bytes - from;
  return isWhole && Number(start ?? from) === from && !headers.get("content-type")?.includes("html");
}

/** Resumes where an earlier try stopped. INVARIANT: `file` appears only when its hash is right. */
export async function download(remote: Remote, file: string, onBytes?: (done: number) => void): Promise<void> {
  const { url, hash, bytes = Infinity } = remote;
  const part = partOf(file, remote);
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  let target = part;
  let done = remote.bytes === undefined ? 0 : bytesSoFar(file, remote);
  if (done < bytes) {
    const headers = { "accept-encoding": "identity", ...(done > 0 && { range: `bytes=${done}-` }) };
    const response = await networkFetch(url, { headers }).catch((error: unknown) => unreachable(url, error));
    const { ok, status, body } = response;
    if (!ok || !body) throw failed(`${new URL(url).host} answers ${status}`);
    // A server that does not resume sends all of the file. What has arrived is kept until that proves to be right.
    if (status !== 206 && done > 0) [target, done] = [`${part}.again`, 0];
    if (!isTheFile(response.headers, done, remote.bytes)) {
      await body.cancel();
      throw failed(`${new URL(url).host} sent something else, such as a network's sign-in page`);
    }
    const written = createWriteStream(target, { flags: done > 0 ? "a" : "w" });
    async function* counted(chunks: AsyncIterable<Uint8Array>) {
      for await (const chunk of chunks) {
        yield chunk;
        done += chunk.length;
        onBytes?.(done);
        if (done > bytes) return;
      }
    }
    await pipeline(counted(body), written).catch((error: unknown) => unreachable(url, error));
    if (done < (remote.bytes ?? 0)) throw failed(`it stopped at ${done} of ${bytes} bytes`);
  }
  const digest = createHash(hash.algorithm);
  for await (const chunk of createReadStream(target)) digest.update(chunk as Buffer);
  if (digest.digest("hex") === hash.hex) {
    await rename(target, file);
    await rm(`${part}.again`, { force: true });
    return rm(part, { force: true });
  }
  await rm(target);
  throw failed(`the file does not match its ${hash.algorithm.replace("sha", "SHA-")}`, "It was deleted. Try again.");
}
