// The proxy in the test's own process, which saves half a second of loading for each start. It suits a test of what the
// proxy decides. A test of a restart, of the log, of the console or of the built program uses `connect`.
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { PassThrough } from "node:stream";
import { pino } from "pino";
import { onTestFinished } from "vitest";
import { attach } from "../../src/mcp/downstream/attach.ts";
import { lineTransport } from "../../src/mcp/downstream/stdio.ts";
import { startProxy } from "../../src/mcp/start-proxy.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { clientOn } from "./proxy.ts";

function replaceEnvironment(variables) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, variables);
}

/** As a client does for a process, this leaves the proxy only the place's variables and those that the system needs. */
function useEnvironment({ env, path }) {
  const before = { ...process.env };
  const needed = Object.entries(before).filter(([name]) => /^(VITEST|SYSTEMROOT$|TE?MP)/i.test(name));
  // The library that finds these folders has already read the real HOME.
  const folders = { XDG_CONFIG_HOME: path("home/.config"), XDG_DATA_HOME: path("home/.local/share") };
  replaceEnvironment({ ...Object.fromEntries(needed), ...folders, ...env });
  // `vi.unstubAllEnvs` would also undo the scratch HOME of a proxy that the file shares.
  onTestFinished(() => replaceEnvironment(before));
}

/** Gives the two ends that a process would have. `end` stops the proxy. Its servers are still processes of their own. */
export async function serveInProcess(place) {
  useEnvironment(place);
  const config = loadConfig(place.config);
  const proxy = await startProxy({ config, log: pino({ level: "silent" }) });
  const [stdin, stdout] = [new PassThrough(), new PassThrough()];
  const ended = attach(proxy, lineTransport(stdin, stdout, config.limits.messageBytes)).closed.then(() =>
    proxy.close(),
  );
  const end = () => (stdin.end(), ended);
  onTestFinished(end);
  return { stdin, stdout, end };
}

/** Like `connect`, with the same client and the same lines of JSON. */
export async function connectInProcess(place, options = {}) {
  const { stdin, stdout, end } = await serveInProcess(place);
  // Despite its name, this only reads and writes lines on two streams.
  const transport = new StdioServerTransport(stdout, stdin);
  const close = transport.close.bind(transport);
  transport.close = () => close().then(end);
  return clientOn(transport, options);
}
