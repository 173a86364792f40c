import { once } from "node:events";
import { startProxy } from "../mcp/start-proxy.ts";
import { loadConfig } from "../policy/load.ts";
import { standBy } from "../console/take-over.ts";
import { readFlags, usageError, type Command } from "./command.ts";

const DEFAULT_PORT = 7420;

function portFrom(text: string | undefined): number {
  if (text === undefined) return DEFAULT_PORT;
  if (/^\d{1,5}$/.test(text) && Number(text) < 65_536) return Number(text);
  throw usageError("--port takes a number from 0 to 65535.");
}

const nextSignal = () => Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));

export const run: Command = async (argv) => {
  const { values: flags, positionals } = readFlags(argv, {
    http: { type: "boolean" },
    port: { type: "string" },
    bundle: { type: "boolean" },
  });
  if (positionals.length > 0) throw usageError("serve takes no file of its own: name the config with --config.");
  if (flags.port !== undefined && !flags.http) throw usageError("--port needs --http.");
  const port = portFrom(flags.port);
  const bundle = flags.bundle ? (await import("./bundle.ts")).startBundle(flags.config) : undefined;
  const config = bundle?.config ?? loadConfig(flags.config);
  if (config.gateway) {
    if (!flags.http) throw usageError('A config with "gateway" needs --http.');
    const gateway = await (await import("../gateway/serve.ts")).serveGateway(config, config.gateway, port);
    const stopped = nextSignal();
    process.stderr.write(`Serving MCP at ${gateway.url}\n`);
    await stopped;
    await gateway.close();
    return 0;
  }
  const proxy = await startProxy({ config });
  const signalled = nextSignal();
  const stopStandingBy = standBy(proxy);
  const withdraw = await bundle?.announce(proxy);
  try {
    // The client side is loaded while the servers start.
    if (flags.http) {
      const server = await (await import("../mcp/downstream/http.ts")).serveHttp(proxy, port);
      process.stderr.write(`Serving MCP at ${server.url}\n`);
      await signalled;
      await server.close();
    } else {
      const { serveStdio } = await import("../mcp/downstream/stdio.ts");
      const served = serveStdio(proxy);
      // Without it the hooks are only slower.
      const hooks = import("./hook-server.ts")
        .then(({ serveHooks }) => serveHooks({ ...proxy, audit: proxy.monitor.audit }, config))
        .catch(() => proxy.log.warn("Claude Code's hooks cannot be answered from this process"));
      await Promise.race([served, signalled]);
      (await hooks)?.();
    }
  } finally {
    stopStandingBy();
    await withdraw?.().catch(() => {});
    await proxy.close();
  }
  return 0;
};
