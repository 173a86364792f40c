import { setTimeout as sleep } from "node:timers/promises";
import type { Json, JsonObject } from "../../core/json/json.ts";
import { unsafeAside, type Aside } from "../../monitor/release/for-planner.ts";
import { ANSWER_MS, objectAt, offers, type Exchange } from "./exchange.ts";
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

export const canUseForms = ({ proxy, silent }: Hub, { client }: Exchange): boolean =>
  proxy.config.approvals === "auto" && offers(client, ELICIT) && !HANGS.has(client.name) && !silent.has(client.name);

export const formOf = (message: string, properties: JsonObject = {}, required: string[] = []): Aside =>
  unsafeAside({
    mode: "form",
    message,
    requestedSchema: { type: "object", properties, required },
  });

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
