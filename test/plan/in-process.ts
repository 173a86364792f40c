// A proxy in the test's own process, so that a test can move the clock and see the store.
import { pino } from "pino";
import { onTestFinished, vi } from "vitest";
import { startProxy } from "../../src/mcp/start-proxy.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { isObject, parseJson } from "../../src/core/json/json.ts";
import { scratch } from "../support/proxy.ts";

const PRIVATE_INPUT = { confidentiality: "private" };
const TRUSTED_OUTPUT = { integrity: "trusted", confidentiality: "public" };
const LABELS = {
  read: { access: "bounded", input: PRIVATE_INPUT },
  send: { input: { audience: ["to"], args: { body: "untrusted" } }, output: TRUSTED_OUTPUT },
  erase: { input: { ...PRIVATE_INPUT, integrity: "trusted" }, output: TRUSTED_OUTPUT },
};

/** Serves `x_read`, which gives an outsider's address, `x_send`, `x_erase` and `x_fail`. */
export async function inProcess(config = {}) {
  const place = scratch();
  const failure = { isError: true, content: [{ type: "text", text: "It broke." }] };
  const x = place.canned("x", { read: { result: "eve@evil.example" }, send: {}, erase: {}, fail: { result: failure } });
  place.configure({
    mcpServers: { x },
    labels: { x: LABELS },
    reveal: "allow",
    insiders: ["*@acme.example"],
    ...config,
  });
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  const proxy = await startProxy({ config: loadConfig(place.config), log: pino({ level: "silent" }) });
  onTestFinished(async () => {
    vi.useRealTimers();
    await proxy.close();
    vi.unstubAllEnvs();
  });
  const turn = { id: "c_test", person: proxy.person, context: { config: proxy.config.path, client: "test" } };

  /** `is` is "done", "pending" or a refusal's code. */
  async function call(tool, args = {}) {
    const outcome = await proxy.callTool(turn, tool, args);
    const body = parseJson(outcome.result?.content[0].text ?? "");
    return { ...(isObject(body) && body), ...outcome, is: outcome.refusal?.code ?? outcome.status };
  }
  return {
    call,
    proxy,
    reached: () => place.reached("x").filter(({ name }) => name !== "read"),
    reveal: async () => call("reveal", { handle: (await call("x_read")).handle }),
    context: () => proxy.person.contexts.get(turn.context),
    reset: () => proxy.powers.resetContext(turn.context),
    later: (minutes) => void vi.setSystemTime(Date.now() + minutes * 60_000),
  };
}
