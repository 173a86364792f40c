import type { ChatApp } from "../../console/chat-app.ts";
import type { JsonObject } from "../../core/json/json.ts";
import type { ForPlanner, Outgoing } from "../../monitor/release/for-planner.ts";
import { leftInConsole, leftToFrame, notShown } from "../../monitor/release/not-shown.ts";
import { withMeta } from "../../monitor/release/wire-result.ts";
import type { Notice } from "../../store/types.ts";
import { inputRequired, objectAt, type Exchange } from "./exchange.ts";
import type { Hub } from "./hub.ts";
import { canUseForms, ELICIT, filledIn, formOf, isDisplayedWhole, MAX_FORM_CHARACTERS, putForm } from "./forms.ts";
import { issueTicket } from "./request-state.ts";

const FORM_KEY = "notice";
/** A client can accept an empty form by itself, so this one has a field, with no default. */
const FIELDS = { read: { type: "boolean", title: "I have read this" } };

/** A result that waits for a modern client to come back from the notice's form. */
export interface NoticeTicket {
  readonly result: ForPlanner;
  readonly notice: string;
}

async function leaveInConsole({ proxy, summon }: Hub, { result, notice }: NoticeTicket): Promise<ForPlanner> {
  return leftInConsole(result, proxy.config, await summon({ notice }));
}

async function afterReply(hub: Hub, { result, notice }: NoticeTicket, reply: JsonObject | undefined) {
  return filledIn(reply, "read") === true ? result : leaveInConsole(hub, { result: notShown(result), notice });
}

export const afterNoticeForm = (hub: Hub, { round }: Exchange, ticket: NoticeTicket): Promise<Outgoing> =>
  afterReply(hub, ticket, objectAt(round?.answers, FORM_KEY));

/** Puts a notice before the person, in the chat's frame, a form or the console. The call succeeds in any case. */
export async function deliverNotice(
  hub: Hub,
  exchange: Exchange,
  notice: Notice,
  result: ForPlanner,
  app: ChatApp | undefined,
): Promise<Outgoing> {
  const { proxy } = hub;
  const meta = await app?.deliver(notice);
  if (app && meta) {
    const framed = withMeta(leftToFrame(result, notice), meta);
    // A frame gets the result only after this call ends, so all that is known is how the last answer fared.
    if (app.missedLast()) return leaveInConsole(hub, { result: notShown(framed), notice: notice.id });
    app.unlessFetched(notice, () => void hub.summon({ notice: notice.id }));
    return framed;
  }

  const text = canUseForms(hub, exchange)
    ? await (await import("../../console/answer/plain.ts")).plainNotice(proxy.person, notice)
    : undefined;
  const ticket = { result, notice: notice.id };
  if (text === undefined || text.length > MAX_FORM_CHARACTERS) return leaveInConsole(hub, ticket);
  if (!isDisplayedWhole(exchange.client.name, text))
    return leaveInConsole(hub, { ...ticket, result: notShown(result) });
  const form = formOf(text, FIELDS, ["read"]);
  if (exchange.round) {
    const state = await issueTicket<NoticeTicket>(proxy.person.records, exchange, ticket);
    return inputRequired({ [FORM_KEY]: { method: ELICIT, params: form } }, state);
  }
  let reply: JsonObject | undefined;
  await putForm(hub, exchange, form, async (it) => (reply = it));
  return afterReply(hub, ticket, reply);
}
