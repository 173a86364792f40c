// Gets an embedded model ready. Only the person's commands and the console call this, and only after they have agreed.
import { constants, existsSync } from "node:fs";
import { copyFile, mkdir, open, rename, statfs } from "node:fs/promises";
import { freemem, totalmem } from "node:os";
import { basename, dirname, join } from "node:path";
import { lock } from "proper-lockfile";
import { modelFolder } from "../../policy/saved-model.ts";
import { Problem } from "../../core/problem.ts";
import { digestOf } from "../../store/ids.ts";
import { bytesSoFar, download, onHub } from "./download.ts";
import { runtimeFolder, weightsFile, weightsFolder } from "./files.ts";
import { NO_NODE, nodeForModel } from "./node.ts";
import { installRuntime, RUNTIME_BYTES } from "./runtime.ts";

export type OnProgress = (step: string, done: number, total: number) => void;

export interface Installation {
  /** The model's name once it is installed. */
  readonly name: string;
  /** What the person is asked to agree to. Empty if everything is there. */
  readonly fetches: readonly string[];
  readonly warning?: string;
  run(onProgress: OnProgress): Promise<void>;
}

const size = (bytes: number) => (bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`);

/** The weights, and about this much for the window and the runtime. */
const memoryFor = (bytes: number) => bytes * 1.2 + 600e6;

async function inspect(file: string) {
  const handle = await open(file).catch(() => {
    throw new Problem("NO_WEIGHTS", `${file} cannot be opened.`, "Check the path.");
  });
  try {
    const stats = await handle.stat();
    if (stats.isFile() && (await handle.read(Buffer.alloc(4), 0, 4, 0)).buffer.toString() === "GGUF") return stats;
    throw new Problem("NO_WEIGHTS", `${file} is not a GGUF file.`, "Give a model in llama.cpp's format.");
  } finally {
    await handle.close();
  }
}

async function checkRoom(weights: number, toWrite: number): Promise<string | undefined> {
  const smaller = "Choose a smaller model, or a provider.";
  const [needed, memory] = [memoryFor(weights), Math.min(totalmem(), process.constrainedMemory() || Infinity)];
  const needs = `The model needs about ${size(needed)} of memory`;
  if (needed > memory) throw new Problem("NO_ROOM", `${needs}, and this machine has ${size(memory)}.`, smaller);
  await mkdir(modelFolder(), { recursive: true, mode: 0o700 });
  const { bavail, bsize } = await statfs(modelFolder());
  if (toWrite > bavail * bsize) {
    const message = `The model needs ${size(toWrite)} in ${modelFolder()}, which has ${size(bavail * bsize)} free.`;
    throw new Problem("NO_ROOM", message, "Free some space, or choose a smaller model.");
  }
  return needed > freemem() ? `${needs}, and only ${size(freemem())} is free now. It may be slow.` : undefined;
}

/**
 * Works out what is missing, and downloads nothing. With `copies`, a file from elsewhere is copied into the home folder,
 * where no tool can change it; a proxy that is running does not know of a path that was chosen since it started.
 */
export async function planInstallation(name: string, { copies }: { copies: boolean }): Promise<Installation> {
  if (!nodeForModel()) throw new Problem("NO_RUNTIME", NO_NODE, "Install Node.js, or choose another model.");
  const source = weightsFile(name);
  const remote = source !== name && !existsSync(source) ? await onHub(name) : undefined;
  const { size: bytes, mtimeMs = 0 } = remote ? { size: remote.bytes } : await inspect(source);
  const isOutside = copies && source === name && !source.startsWith(weightsFolder());
  const file = isOutside ? join(weightsFolder(), digestOf([source, bytes, mtimeMs]), basename(source)) : source;
  const [needsRuntime, needsWeights] = [!existsSync(runtimeFolder()), !existsSync(file)];
  const toWrite = needsWeights ? bytes - (remote ? bytesSoFar(file, remote) : 0) : 0;

  async function run(onProgress: OnProgress): Promise<void> {
    const unlock = await lock(weightsFolder(), { realpath: false, retries: 4, onCompromised() {} }).catch(() => {
      throw new Problem("BUSY", "Another download of a model is running.", "Wait for it to end.");
    });
    try {
      if (!existsSync(runtimeFolder())) await installRuntime((done, total) => onProgress("Runtime", done, total));
      if (existsSync(file)) return;
      if (remote) return await download(remote, file, (done) => onProgress("Weights", done, bytes));
      await mkdir(dirname(file), { recursive: true });
      await copyFile(source, `${file}.part`, constants.COPYFILE_FICLONE);
      await rename(`${file}.part`, file);
    } finally {
      await unlock().catch(() => {});
    }
  }

  return {
    name: isOutside ? file : name,
    fetches: [
      ...(needsRuntime ? [`the node-llama-cpp runtime from npm (under ${size(RUNTIME_BYTES)})`] : []),
      ...(remote ? [`${basename(file)} from ${new URL(remote.url).host} (${size(toWrite)})`] : []),
      ...(needsWeights && !remote ? [`a copy of ${source} (${size(bytes)})`] : []),
    ],
    warning: await checkRoom(bytes, toWrite + (needsRuntime ? RUNTIME_BYTES : 0)),
    run,
  };
}
