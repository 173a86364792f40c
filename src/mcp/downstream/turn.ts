import { own, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { words, type Words } from "../../core/for-planner.ts";
import type { ClientRelay, Turn } from "../../monitor/types.ts";
import type { Proxy } from "../../monitor/proxy.ts";
import { fixed, unsafeAside } from "../../monitor/release/for-planner.ts";
import { merged } from "../../monitor/release/wire-result.ts";
import { partOfRequest } from "../../monitor/release/words.ts";
import type { Subject } from "../../console/open-console.ts";
import { awaitForm } from "../../store/server-questions.ts";
import { newId } from "../../store/ids.ts";
import type { ContextKey } from "../../store/types.ts";
import { NO_ROOTS } from "./channels/roots.ts";
import { ANSWER_MS, objectAt, offers, type Exchange } from "./exchange.ts";
import { ELICIT, formsReachPerson, serversForm } from "./forms.ts";
import { perSecond } from "./rate-limit.ts";

const MAX_PROGRESS_PER_SECOND = 200;
const MAX_CONSOLE_FORM = 100_000;

export function contextOf(
  { config }: Proxy,
  { client, meta, chat }: Pick<Exchange, "client" | "meta" | "chat">,
): ContextKey {
  const conversation = config.conversationKey === undefined ? undefined : own(meta, config.conversationKey);
  const isGiven = (typeof conversation === "string" && conversation !== "") || typeof conversation === "number";
  const id = isGiven ? String(conversation) : chat;
  return { config: config.path, client: client.name, ...(id !== undefined && { conversation: id }) };
}

/** Hears which capabilities a server found missing in the client. */
type Lacks = (required: JsonObject) => void;

const notRelayed = (why: Words): Refusal =>
  new Refusal("NOT_RELAYED", words`The server asked the client a question, but ${why}.`, "Tell the person.");

/** What a request in flight adds to a relay. */
interface During {
  readonly lacks?: Lacks;
  readonly summon?: (subject: Subject) => Promise<boolean>;
}

/** With no page open or on its way, the person has as long as for an approval to open one. */
async function askInConsole(proxy: Proxy, form: JsonObject, { summon }: During, signal: AbortSignal) {
  if (!summon || JSON.stringify(form).length > MAX_CONSOLE_FORM) return undefined;
  const ms = (await summon({ page: "approvals" })) ? ANSWER_MS : proxy.config.limits.waitSeconds * 1000;
  return ms > 0 ? awaitForm(proxy.person.records, form, ms, signal) : undefined;
}

/**
 * Passes on a server's own requests. Any server gets the roots, and may put a question to the person. Only a wholly
 * trusted one may use the client's model, or ask where a form might be read by that model.
 */
export function relayTo(proxy: Proxy, exchange: Exchange, during: During = {}): ClientRelay {
  const { lacks } = during;
  const ask: ClientRelay["ask"] = async (method, { server, params, key, mayPass, release }, signal) => {
    const isOffered = offers(exchange.client, method, params);
    const options = { signal, key };
    if (method === "roots/list") return isOffered ? exchange.ask(method, fixed({}), options) : NO_ROOTS;
    const needsId = params["mode"] === "url" && !exchange.round;
    const to = { person: proxy.person, context: contextOf(proxy, exchange) };
    const released = isOffered && (await release(to, needsId));
    if (released) return exchange.ask(method, released, options);

    const form = method === ELICIT ? serversForm(server, params, needsId) : undefined;
    if (form && isOffered && formsReachPerson(proxy, exchange.client)) return exchange.ask(method, form, options);
    const ended = AbortSignal.any([exchange.signal, signal ?? exchange.signal]);
    const answer = form && (await askInConsole(proxy, form, during, ended));
    if (answer) return answer;
    if (mayPass && !isOffered) lacks?.({ [method.slice(0, method.indexOf("/"))]: {} });
    if (form) throw notRelayed(words`nobody answered it in the Sheepfold console`);
    throw notRelayed(
      isOffered ? words`only a wholly trusted server may ask that` : words`the client does not offer that kind`,
    );
  };
  return { ask, capabilities: exchange.client.capabilities, lacks };
}

function progressTo({ meta, notify }: Exchange): Turn["progress"] {
  if (meta["progressToken"] === undefined) return undefined;
  const token = fixed({ progressToken: partOfRequest(meta, "progressToken") });
  const hasRoom = perSecond(MAX_PROGRESS_PER_SECOND);
  return (progress) => {
    if (hasRoom()) notify("notifications/progress", merged(token, progress));
  };
}

/** A turn with no way back to the client. */
export function plainTurn(proxy: Proxy, request: Pick<Exchange, "client" | "meta" | "chat" | "signal">): Turn {
  return { id: newId("c"), person: proxy.person, context: contextOf(proxy, request), signal: request.signal };
}

export function turnFor(proxy: Proxy, exchange: Exchange, during?: During): Turn {
  const { client, ask } = exchange;
  const sampling = objectAt(client.capabilities, "sampling");
  return {
    progress: progressTo(exchange),
    relay: relayTo(proxy, exchange, during),
    ...plainTurn(proxy, exchange),
    ...(sampling && {
      sample: (params, stop) => ask("sampling/createMessage", unsafeAside(params), { signal: stop }),
      sampleTools: "tools" in sampling,
      sampleInRounds: exchange.round !== undefined,
    }),
  };
}
