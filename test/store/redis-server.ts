import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** The `redis-server` on PATH, on a loopback port and in a scratch folder, set as docs/how-to/run-a-gateway.md advises. */
export async function startRedis(...settings) {
  const [port, dir] = [await freePort(), mkdtempSync(join(tmpdir(), "sheepfold-redis-"))];
  const durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""];
  let child;
  async function start() {
    child = spawn("redis-server", ["--bind", "127.0.0.1", "--port", port, "--dir", dir, ...durable, ...settings]);
    await new Promise((resolve, reject) => {
      let output = "";
      child.stdout.on("data", (text) => (output += text).includes("Ready to accept") && resolve());
      child.on("error", reject).on("exit", () => reject(new Error(`redis-server did not start: ${output}`)));
    });
  }
  const kill = async () => child.kill("SIGKILL") && (await once(child, "exit"));
  const erase = () => rmSync(join(dir, "appendonlydir"), { recursive: true });
  await start();
  return {
    url: `redis://127.0.0.1:${port}`,
    start,
    kill,
    erase,
    pid: () => child.pid,
    signal: (name) => child.kill(name),
    stop: () => kill().then(() => rmSync(dir, { recursive: true })),
  };
}
