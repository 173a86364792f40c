// A running proxy answers Claude Code's hooks over a socket in its own folder, which saves them the start of Node.
import { once } from "node:events";
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { loadConfig } from "../policy/load.ts";
import type { Config } from "../policy/schema.ts";
import type { HookHome } from "../hooks/chat.ts";
import { hooksFolder } from "../hooks/shell-setup.ts";
import { configName } from "../policy/config-names.ts";
import { claudeCodeEntries, configFor, systemOf } from "./hook-place.ts";

/** The shortest limit among the systems. Node would cut a longer path off silently. */
const MAX_PATH_BYTES = 103;

/** A proxy that was killed leaves its socket behind. */
function sweep(folder: string): void {
  for (const path of readdirSync(folder)
    .filter((name) => name.endsWith(".sock"))
    .map((name) => join(folder, name))) {
    const probe = connect(path, () => probe.destroy());
    probe.on("error", ({ code }: NodeJS.ErrnoException) => code === "ECONNREFUSED" && rmSync(path, { force: true }));
  }
}

/** Returns what stops it. Whatever it does not answer with 200, `sheepfold hook` is run for. */
export async function serveHooks(home: HookHome, started: Config): Promise<() => void> {
  const folder = hooksFolder(home.home);
  const path = join(folder, `${process.pid}.sock`);
  const isUsed = claudeCodeEntries().some(({ config }) => configName(config) === started.path);
  if (!isUsed || process.platform === "win32" || Buffer.byteLength(path) > MAX_PATH_BYTES) return () => {};
  let loaded: { config: Config; at: number } | undefined;

  async function reply(request: IncomingMessage): Promise<string | undefined> {
    const [{ FORWARDED, parseEvent, verdictText }, { needsAnswer }, { answer }] = await Promise.all([
      import("../hooks/protocol.ts"),
      import("../hooks/built-ins.ts"),
      import("../hooks/events.ts"),
    ]);
    const event = parseEvent(await text(request));
    if (!event || !needsAnswer(event)) return "";
    const sent = (name: string) => Buffer.from(String(request.headers[name.toLowerCase()] ?? ""), "latin1").toString();
    const system = systemOf(event, { ...process.env, ...Object.fromEntries(FORWARDED.map((it) => [it, sent(it)])) });
    const file = configFor(system.cwd);
    if (file === undefined || configName(file) !== started.path || event.hook_event_name === "SessionStart")
      return undefined;
    const at = statSync(file).ctimeMs;
    if (loaded?.at !== at) loaded = { config: loadConfig(file), at };
    if (loaded.config.store !== started.store) return undefined;
    return verdictText(event, await answer(home, loaded.config, system, event));
  }

  const { createServer } = await import("node:http");
  const server = createServer((request, response) => {
    const end = (body?: string) => response.writeHead(body === undefined ? 409 : 200).end(body);
    reply(request).then(end, () => end());
  });
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  rmSync(path, { force: true });
  sweep(folder);
  await once(server.listen(path), "listening");
  return () => server.close().closeAllConnections();
}
