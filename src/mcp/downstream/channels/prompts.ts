import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import type { JsonObject } from "../../../core/json/json.ts";
import { promptArguments } from "../../../monitor/channels/arguments.ts";
import type { Entry } from "../../../monitor/channels/listings.ts";
import type { Outcome, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { promptNames } from "../../../monitor/release/listed.ts";
import { RpcFailure } from "../exchange.ts";
import { consult } from "./outcomes.ts";

export async function findPrompt({ config, monitor }: Proxy, name: string): Promise<Entry> {
  const entry = await monitor.listings.find("prompts", (entries) =>
    promptNames(config, monitor.channels.isShown, entries).get(name),
  );
  if (!entry) throw new RpcFailure(INVALID_PARAMS, words`No server offers this prompt.`);
  return entry;
}

export async function getPrompt(
  proxy: Proxy,
  turn: Turn,
  name: string,
  written: JsonObject,
): Promise<Outcome<ForPlanner>> {
  const { monitor } = proxy;
  const entry = await findPrompt(proxy, name);
  const { server } = entry;
  const args = promptArguments(entry, monitor.channels.isShown(entry), await monitor.expand(turn, written));
  const outcome = await consult(proxy, turn, { server, channel: "prompts", method: "prompts/get", args });
  if (outcome.status !== "done") return outcome;
  const whole = await outcome.result.whole();
  if (whole) return { status: "done", result: whole };
  const text = await outcome.result.view("messages");
  return { status: "done", result: fixed({ messages: [{ role: "user", content: { type: "text", text } }] }) };
}
