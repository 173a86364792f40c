// Each of these would put a server's text before the planner. `npm run check` fails if one of them compiles.
import type { JsonObject } from "../../src/core/json/json.ts";
import type { Labelled } from "../../src/core/value.ts";
import type { OwnTool, Reply, Turn } from "../../src/monitor/types.ts";
import type { Proxy } from "../../src/monitor/proxy.ts";
import { fixed, words } from "../../src/monitor/release/for-planner.ts";
import { RpcFailure, type Exchange } from "../../src/mcp/downstream/exchange.ts";
import type { Handler } from "../../src/mcp/downstream/handlers.ts";

declare const text: string, size: number, body: JsonObject, item: Labelled, reply: Reply;
declare const proxy: Proxy, turn: Turn, exchange: Exchange;
const content = [{ type: "text", text }];

// @ts-expect-error
export const asResult: Handler = async () => body;
// @ts-expect-error
export const fromOwnTool: OwnTool["run"] = async () => ({ status: "done", result: { content } });
// @ts-expect-error
export const inChangedCopy: Reply = { ...reply, content };
// @ts-expect-error
export const inError = new RpcFailure(1, `It said ${text}.`);
// @ts-expect-error
export const inSentence = words`It said ${text}.`;
// @ts-expect-error
export const asOwnWords = fixed({ list: [{ text }] });
// @ts-expect-error
export const inTemplate = fixed({ text: `It said ${text}.` });
// @ts-expect-error
export const asKey = fixed({ [text]: true });
// @ts-expect-error
export const asNumber = fixed({ size });
// @ts-expect-error
export const asValue = fixed({ value: item.value === null ? null : body });
// @ts-expect-error
exchange.notify("notifications/message", { data: text });
// @ts-expect-error
void exchange.ask("elicitation/create", { message: text });
// @ts-expect-error
turn.progress?.({ progress: 1, message: text });
// @ts-expect-error
proxy.servers.request("mail", "tools/call", body);
