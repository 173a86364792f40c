import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isList, isObject, mapValues, type Json, type JsonObject } from "../../core/json/json.ts";
import { inert } from "../../core/text/visible.ts";
import type { Proxy } from "../../monitor/proxy.ts";
import { unsafeAside, type Aside } from "../../monitor/release/for-planner.ts";
import { ANSWER_MS, objectAt, offers, type Client, type Exchange } from "./exchange.ts";
import type { Hub } from "./hub.ts";

export const ELICIT = "elicitation/create";

/** Clients cut a longer message or let it run off the screen, and nobody should approve what they could not read. */
export const MAX_FORM_CHARACTERS = 4000;

/** Claude Desktop: some versions declare elicitation, show nothing and never answer. */
const HANGS = new Set(["claude-ai"]);

/** In a terminal, Claude Code displays this much of a form's message, and has no way to expand it. */
const CUTS = new Map([["claude-code", { lines: 3, columns: 70 }]]);

/** Whether the client displays all of this message. A character outside ASCII may take two columns, and a tab eight. */
export function isDisplayedWhole(client: string, message: string): boolean {
  const cut = CUTS.get(client);
  if (!cut) return true;
  const lines = message
    .replace(/[^\0-~]/g, "..")
    .replaceAll("\t", " ".repeat(8))
    .split("\n");
  return lines.length <= cut.lines && lines.every((line) => line.length <= cut.columns);
}

export const MIN_PATIENCE_MS = 5000;

export const formsReachPerson = ({ config }: Proxy, { name }: Client): boolean =>
  config.approvals === "auto" && !HANGS.has(name);

export const canUseForms = ({ proxy, silent }: Hub, { client }: Exchange): boolean =>
  formsReachPerson(proxy, client) && offers(client, ELICIT) && !silent.has(client.name);

export const formOf = (message: string, properties: JsonObject = {}, required: string[] = []): Aside =>
  unsafeAside({
    mode: "form",
    message,
    requestedSchema: { type: "object", properties, required },
  });

/** The keywords of a form's schema that are only displayed. The answer is made of the others, so those stay as they are. */
const CAPTIONS = ["title", "description", "enumNames"];

function withInertCaptions(part: Json, key = ""): Json {
  if (isList(part)) return part.map((it) => withInertCaptions(it, key));
  if (isObject(part)) return mapValues(part, withInertCaptions);
  return typeof part === "string" && CAPTIONS.includes(key) ? inert(part) : part;
}

/** A server's own question, which may quote an outsider. The client names the proxy as the one who asks, so this names the server. */
export function serversForm(server: string, params: JsonObject, needsId: boolean): Aside | undefined {
  const { mode = "form", message, requestedSchema, url } = params;
  if (typeof message !== "string") return undefined;
  const marked = `The server "${server}" asks, in its own words (not Sheepfold's):\n${inert(message)}`;
  if (mode === "form" && isObject(requestedSchema))
    return unsafeAside({ mode, message: marked, requestedSchema: withInertCaptions(requestedSchema) });
  const page = mode === "url" && typeof url === "string" && URL.canParse(url) ? new URL(url) : undefined;
  if (!page || !/^https?:$/.test(page.protocol)) return undefined;
  return unsafeAside({ mode, message: marked, url: page.href, ...(needsId && { elicitationId: randomUUID() }) });
}

/** A field of a form that came back accepted. */
export const filledIn = (reply: JsonObject | undefined, field: string): Json | undefined =>
  reply?.["action"] === "accept" ? objectAt(reply, "content")?.[field] : undefined;

/**
 * Puts a form to a legacy client, and says whether it was answered in time. A client that has never answered one may
 * be showing nothing. It gets `waitSeconds`, and then no further form until it answers; a late answer still counts.
 */
export async function putForm(
  { proxy, silent }: Hub,
  exchange: Exchange,
  form: Aside,
  onAnswer: (answer: JsonObject) => Promise<unknown>,
  withdrawn?: AbortSignal,
): Promise<boolean> {
  const { name } = exchange.client;
  const { records } = proxy.person;
  const proof = `face/answers-forms/${encodeURIComponent(name)}`;
  const isProven = await records.get<boolean>(proof);
  const signal = withdrawn ? AbortSignal.any([exchange.signal, withdrawn]) : exchange.signal;
  const answered = exchange.ask(ELICIT, form, { signal }).then(
    async (answer) => {
      silent.delete(name);
      await onAnswer(answer);
      await records.update(proof, () => true);
      return true;
    },
    () => false,
  );
  const over = new AbortController();
  const patience = isProven ? ANSWER_MS : Math.max(proxy.config.limits.waitSeconds * 1000, MIN_PATIENCE_MS);
  const timedOut = sleep(patience, undefined, { signal: over.signal }).then(() => {
    if (!isProven) silent.add(name);
    return false;
  });
  return Promise.race([answered, timedOut]).finally(() => over.abort());
}
