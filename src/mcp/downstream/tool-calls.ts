import { ProtocolErrorCode } from "@modelcontextprotocol/server";
import { lacksModel } from "../../policy/saved-model.ts";
import { chatAppFor } from "../../console/chat-app.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { asRefusal } from "../../core/refusal.ts";
import { fixed, words, type Outgoing } from "../../monitor/release/for-planner.ts";
import { toolsResult, withoutModel, withPlaceOfAnswers } from "../../monitor/release/tool-list.ts";
import { forWire } from "../../monitor/release/wire-result.ts";
import { jsonResult, pendingBody, refusalResult, withHandles } from "../../monitor/release/words.ts";
import { settle } from "./await-answer.ts";
import { objectAt, RpcFailure, type Exchange } from "./exchange.ts";
import { canUseForms } from "./forms.ts";
import type { Hub } from "./hub.ts";
import { deliverNotice } from "./notices.ts";
import { turnFor } from "./turn.ts";

const CAPABILITIES = [words`elicitation`, words`roots`, words`sampling`];

const appFor = (hub: Hub, { client }: Exchange) => (hub.hasChannels ? chatAppFor(hub.proxy, client) : undefined);

export async function listTools(hub: Hub, exchange: Exchange): Promise<Outgoing> {
  const all = await hub.proxy.listTools();
  const tools = lacksModel(hub.proxy.config) && !("sampling" in exchange.client.capabilities) ? withoutModel(all) : all;
  const app = appFor(hub, exchange);
  const told = withPlaceOfAnswers(tools, app ? "frame" : canUseForms(hub, exchange) ? "form" : "console");
  return toolsResult(app?.tools(told) ?? told);
}

/** Rebuilt from fixed names, since the server's own error is untrusted. */
function missingCapabilities({ client }: Exchange, required: JsonObject): RpcFailure | undefined {
  const isMissing = (name: string) => name in required && !(name in client.capabilities);
  const [first, ...others] = CAPABILITIES.filter(isMissing);
  if (!first) return undefined;
  const names = others.reduce((text, name) => words`${text} and ${name}`, words`${first}`);
  const requiredCapabilities = fixed({
    ...(isMissing("elicitation") && { elicitation: {} }),
    ...(isMissing("roots") && { roots: {} }),
    ...(isMissing("sampling") && { sampling: {} }),
  });
  const message = words`This tool needs a client that offers ${names}.`;
  return new RpcFailure(ProtocolErrorCode.MissingRequiredClientCapability, message, fixed({ requiredCapabilities }));
}

const offeredModel = new WeakSet<Hub>();

/** Once, so that someone with no terminal is brought to where a model is chosen. */
async function offerModel(hub: Hub, code: string): Promise<void> {
  if ((code !== "NO_MODEL" && code !== "MODEL_NOT_DOWNLOADED") || offeredModel.has(hub) || !hub.hasChannels) return;
  offeredModel.add(hub);
  await hub.summon({ page: "state" });
}

export async function callTool(hub: Hub, exchange: Exchange): Promise<Outgoing> {
  const name = exchange.params["name"] as string;
  const args = objectAt(exchange.params, "arguments") ?? {};
  const app = appFor(hub, exchange);
  const fromApp = app?.call(name, args);
  if (fromApp) return fromApp;

  let missing: RpcFailure | undefined;
  const lacks = (required: JsonObject) => (missing = missingCapabilities(exchange, required));
  const turn = turnFor(hub.proxy, exchange, { lacks, summon: hub.summon });
  const outcome = await settle(hub, exchange, () => hub.proxy.callTool(turn, name, args)).catch((error: unknown) => {
    if (error instanceof RpcFailure) throw error;
    return { status: "refused", refusal: asRefusal(error) } as const;
  });
  const isModern = exchange.round !== undefined;
  if (outcome.status === "refused") await offerModel(hub, outcome.refusal.code);
  const served = hub.proxy.monitor.tools().get(name);
  if (outcome.status === "refused") return forWire(isModern, refusalResult(withHandles(outcome.refusal, args, served)));
  if (outcome.status === "pending")
    return forWire(isModern, jsonResult(pendingBody(outcome.approval, hub.proxy.config, args, served), true));
  if (outcome.status === "relayed") return outcome.result;
  const { notice, isError } = outcome.result;
  // Only where the tool itself failed: a plan may have made other calls, and must be heard.
  if (missing && isError && isModern && served) throw missing;
  const result = forWire(isModern, outcome.result);
  return notice ? deliverNotice(hub, exchange, notice, result, app) : result;
}
