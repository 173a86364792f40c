// Each of these would put a server's text before the planner, or get a call past the gate.
// `npm run check` fails if one of them compiles.
import type { JsonObject } from "../../src/core/json/json.ts";
import { TRUSTED } from "../../src/core/label.ts";
import { Problem } from "../../src/core/problem.ts";
import { Refusal } from "../../src/core/refusal.ts";
import { labelled, type Args, type Labelled } from "../../src/core/value.ts";
import { Fault } from "../../src/mcp/upstream/connection.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import type { Release } from "../../src/monitor/release/release.ts";
import type { Outcome, OwnTool, Reply, Turn } from "../../src/monitor/types.ts";
import type { Proxy } from "../../src/monitor/proxy.ts";
import { fixed, words } from "../../src/monitor/release/for-planner.ts";
import { RpcFailure, type Exchange } from "../../src/mcp/downstream/exchange.ts";
import type { Handler } from "../../src/mcp/downstream/handlers.ts";

declare const text: string, size: number, body: JsonObject, item: Labelled, reply: Reply;
declare const proxy: Proxy, turn: Turn, exchange: Exchange, release: Release, args: Args;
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

// Labels
// @ts-expect-error
void release.whole(turn, labelled(item.value));
// @ts-expect-error
void proxy.release.whole(turn, labelled(item.value, TRUSTED));

// Refusals
export const ownWords = new Refusal("X", words`It takes ${3} at most.`, "Pass fewer.", { argument: "items" });
// @ts-expect-error
export const asMessage = new Refusal("X", text, "");
// @ts-expect-error
export const inMessage = new Refusal("X", `It said ${text}.`, "");
// @ts-expect-error
export const asCode = new Refusal(text, "", "");
// @ts-expect-error
export const asNext = new Refusal("X", "", text);
// @ts-expect-error
export const asArgument = new Refusal("X", "", "", { argument: text });
// @ts-expect-error
export const asFault = new Fault("X", text);
// @ts-expect-error
export const asProblem: Outcome<Reply> = { status: "refused", refusal: new Problem("X", text, "") };
// @ts-expect-error
ownWords.message = text;

// The person's powers
// @ts-expect-error
void turn.person.contexts.reset(turn.context);
// @ts-expect-error
void turn.person.contexts.resetContext(turn.context);
// @ts-expect-error
void turn.person.contexts.raise(turn.context, TRUSTED);
// @ts-expect-error
void turn.person.resources.clearMark(text);
// @ts-expect-error
void turn.person.insiders.addInsider(text, text);
// @ts-expect-error
export const powers: unknown = proxy.powers;
// @ts-expect-error
void proxy.monitor.vouch(turn, text);
// @ts-expect-error
void answerApproval({ person: turn.person, powers: turn.powers, audit: proxy.monitor.audit }, { id: text }, "allow");

// Verdicts
void proxy.monitor.call({ turn, caller: "planner" }, "mail_send", args);
// @ts-expect-error
void proxy.monitor.call({ turn, caller: "planner", covered: ["PRIVATE_DISCLOSURE"] }, "mail_send", args);
// @ts-expect-error
void proxy.monitor.call({ turn, caller: "planner", context: TRUSTED }, "mail_send", args);
