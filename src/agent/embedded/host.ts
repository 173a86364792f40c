// Finds the process that holds a model, and starts it if there is none.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { lock } from "proper-lockfile";
import { packageFolder } from "../../policy/places.ts";
import { modelFolder } from "../../policy/saved-model.ts";
import { digestOf } from "../../store/ids.ts";
import { failure } from "../failures.ts";
import { runtimeFolder } from "./files.ts";
import { NO_NODE, nodeForModel } from "./node.ts";
import { talkOver, type HostAddress, type HostFiles, type HostReply, type HostRequest } from "./protocol.ts";

function addressIn(file: string): HostAddress | undefined {
  try {
    const address = JSON.parse(readFileSync(file, "utf8")) as HostAddress;
    // Sends nothing, and throws if the process has gone.
    process.kill(address.pid, 0);
    return address;
  } catch {
    return undefined;
  }
}

async function greet(files: HostFiles, signal?: AbortSignal) {
  signal?.throwIfAborted();
  const address = addressIn(files.address);
  if (!address) return undefined;
  const socket = connect({ host: "127.0.0.1", port: address.port, signal });
  const line = talkOver(socket);
  line.send(address.key);
  if ((await line.next<string>()) === address.proof) return line;
  socket.destroy();
  signal?.throwIfAborted();
  return undefined;
}

/** Under a lock, so that proxies that start together load one copy. */
async function start(files: HostFiles, signal?: AbortSignal) {
  const retries = { retries: 200, minTimeout: 100, maxTimeout: 100 };
  const unlock = await lock(files.address, { realpath: false, retries, onCompromised() {} });
  try {
    const running = await greet(files, signal);
    if (running) return running;
    const node = nodeForModel();
    if (!node) throw failure("MODEL_UNAVAILABLE", NO_NODE);
    const child = spawn(node, [join(packageFolder, "dist", "model-host.js"), JSON.stringify(files)], {
      // It outlives this proxy. What llama.cpp prints may quote hidden text, so that goes nowhere.
      detached: true,
      windowsHide: true,
      stdio: ["ignore", "pipe", "ignore"],
      cwd: files.runtime,
    });
    child.unref();
    await Promise.race([once(child.stdout, "data", { signal }), once(child, "exit")]).finally(() =>
      child.stdout.destroy(),
    );
    return await greet(files, signal);
  } finally {
    await unlock().catch(() => {});
  }
}

export async function askHost(weights: string, request: HostRequest, signal?: AbortSignal): Promise<HostReply> {
  const runtime = runtimeFolder();
  const files = { runtime, weights, address: join(modelFolder(), `host-${digestOf([runtime, weights])}.json`) };
  const line = (await greet(files, signal)) ?? (await start(files, signal));
  if (!line) throw failure("MODEL_CRASHED", "The model's process did not start.");
  line.send(request);
  const reply = await line.next<HostReply>();
  if (!reply) throw failure("MODEL_CRASHED", "The model's process ended before it had answered.");
  return reply;
}
