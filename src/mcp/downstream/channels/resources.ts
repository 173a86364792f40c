import type { Outcome, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { consult } from "./outcomes.ts";
import { locate } from "./uris.ts";

export async function readResource(
  proxy: Proxy,
  turn: Turn,
  written: ForPlanner<string>,
): Promise<Outcome<ForPlanner>> {
  const { server, uri } = await locate(proxy, turn, written);
  const what = { server, channel: "resources", method: "resources/read", args: { uri } } as const;
  const outcome = await consult(proxy, turn, what, { about: fixed({ uri: written }) });
  if (outcome.status !== "done") return outcome;
  const whole = await outcome.result.whole();
  if (whole) return { status: "done", result: whole };
  const text = await outcome.result.view("contents");
  return { status: "done", result: fixed({ contents: [{ uri: written, mimeType: "application/json", text }] }) };
}
