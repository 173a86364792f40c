import { INVALID_PARAMS } from "@modelcontextprotocol/server";
import { concat } from "../../../core/handles.ts";
import { isList, isObject, mapValues, own, type JsonObject } from "../../../core/json/json.ts";
import { knownParts, listOf, objectOf } from "../../../core/value.ts";
import type { Entry } from "../../../monitor/channels/listings.ts";
import type { Outcome, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, words, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { argumentsOf, positional, promptNames } from "../../../monitor/release/listed.ts";
import { jsonText } from "../../../monitor/release/words.ts";
import { RpcFailure } from "../exchange.ts";
import { consult } from "./outcomes.ts";
import { echoed } from "./uris.ts";

const MESSAGE_KEYS = ["role", "type", "text", "data", "mimeType", "uri", "name", "resource"];

export async function findPrompt({ config, release, monitor }: Proxy, name: string): Promise<Entry> {
  const entry = await monitor.listings.find("prompts", (entries) => promptNames(config, release, entries).get(name));
  if (!entry) throw new RpcFailure(INVALID_PARAMS, words`No server offers this prompt.`);
  return entry;
}

export async function getPrompt(
  proxy: Proxy,
  turn: Turn,
  name: string,
  written: JsonObject,
): Promise<Outcome<ForPlanner>> {
  const { monitor, release } = proxy;
  const entry = await findPrompt(proxy, name);
  const { server, label } = entry;
  const given = mapValues(await monitor.expand(turn, written), (value) => concat([value]));
  const ownNames = argumentsOf(entry).flatMap((it, index) => {
    const value = own(given, positional(index));
    return value ? [[it["name"] as string, value] as const] : [];
  });
  const byPosition = objectOf(Object.fromEntries(ownNames), { ...label, readers: null });
  const args = { name: echoed(entry.id, label), arguments: release.passesWhole(label) ? objectOf(given) : byPosition };
  const outcome = await consult(proxy, turn, { server, channel: "prompts", method: "prompts/get", args });
  if (outcome.status !== "done") return outcome;
  const whole = await release.whole(turn, outcome.result);
  if (whole) return { status: "done", result: whole };
  const all = outcome.result.labels.label;
  const found = outcome.result.value["messages"];
  const messages = (isList(found) ? found : [])
    .filter(isObject)
    .map(({ role = null, content }) => knownParts({ ...(isObject(content) && content), role }, MESSAGE_KEYS, all));
  const text = jsonText(
    await release.view(turn, objectOf({ messages: listOf(messages, all) }, all), { isFromServer: true }),
  );
  return { status: "done", result: fixed({ messages: [{ role: "user", content: { type: "text", text } }] }) };
}
