import { isList, isObject } from "../../../core/json/json.ts";
import { knownParts, listOf, objectOf } from "../../../core/value.ts";
import type { Outcome, Turn } from "../../../monitor/types.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { jsonText } from "../../../monitor/release/words.ts";
import { consult } from "./outcomes.ts";
import { locate } from "./uris.ts";

const CONTENT_KEYS = ["uri", "mimeType", "text", "blob"];

export async function readResource(
  proxy: Proxy,
  turn: Turn,
  written: ForPlanner<string>,
): Promise<Outcome<ForPlanner>> {
  const { release } = proxy;
  const { server, uri } = await locate(proxy, turn, written);
  const what = { server, channel: "resources", method: "resources/read", args: { uri } } as const;
  const outcome = await consult(proxy, turn, what, { about: fixed({ uri: written }) });
  if (outcome.status !== "done") return outcome;
  const whole = await release.whole(turn, outcome.result);
  if (whole) return { status: "done", result: whole };
  const all = outcome.result.labels.label;
  const found = outcome.result.value["contents"];
  const parts = (isList(found) ? found : []).filter(isObject).map((part) => knownParts(part, CONTENT_KEYS, all));
  const text = jsonText(
    await release.view(turn, objectOf({ contents: listOf(parts, all) }, all), {
      isFromServer: true,
      mark: outcome.result.mark,
    }),
  );
  return { status: "done", result: fixed({ contents: [{ uri: written, mimeType: "application/json", text }] }) };
}
