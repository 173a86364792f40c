import { withoutLongs, type JsonObject } from "../core/json/json.ts";
import { asRefusal } from "../core/refusal.ts";
import { plainArgs } from "../core/value.ts";
import { visible } from "../core/text/visible.ts";
import { givenAnswer } from "../monitor/questions/answer-schema.ts";
import { answerApproval, denyUnasked } from "../monitor/questions/answer.ts";
import { isWaiting } from "../monitor/questions/inbox.ts";
import { cancelled, companyOf, seeThrough } from "../monitor/questions/request.ts";
import { asLine } from "../explain/sentence.ts";
import { noticeText, questionFor } from "../explain/question.ts";
import type { Turn } from "../monitor/types.ts";
import type { Proxy } from "../monitor/proxy.ts";
import { refusalResult, withHandles } from "../monitor/release/words.ts";
import type { Approval, Owner } from "../store/types.ts";
import type { ToolResult } from "../monitor/upstream-types.ts";
import type { Options } from "./api.ts";

/** The program's ways to the person, and what carries out their answers. */
type Surface = Pick<Options, "approve" | "show"> & Pick<Owner, "powers">;

/** INVARIANT: anything but one of the choices is a no. */
async function ask(
  { person, monitor }: Proxy,
  { approve, powers }: Surface,
  { signal }: Turn,
  approval: Approval,
): Promise<void> {
  if (!(await isWaiting(person, approval))) return;
  const { text, choices, offers, args, calls, sources, values } = await questionFor(person, approval);
  const question = {
    tool: approval.tool,
    // A copy, since the vault's cache holds the original.
    arguments: structuredClone(plainArgs(args)),
    rules: [...new Set(approval.findings.map(({ rule }) => rule))],
    text,
    choices: choices.map(({ choice, title }) => ({ choice, title })),
    ...(offers[0] && { offer: { choice: offers[0].choice, title: offers[0].title } }),
    sources: sources.map((it) => ({ id: it.id, name: asLine(it.name), text: visible(it.text) })),
    values,
    conversation: approval.context.conversation,
    ...(approval.calls && {
      calls: calls.map(({ number, tool, args: given }) => ({
        number,
        tool,
        arguments: structuredClone(plainArgs(given)),
      })),
    }),
  };
  const [answer] = await Promise.allSettled([(async () => approve?.(question))()]);
  if (signal?.aborted) return;
  const given = answer.status === "fulfilled" ? answer.value : undefined;
  const parsed = givenAnswer.safeParse(typeof given === "string" ? { choice: given } : given).data;
  const choice = approval.choices.find((it) => it === parsed?.choice);
  if (!choice) return denyUnasked(person, approval);
  await answerApproval({ person, powers, audit: monitor.audit }, approval, choice, parsed).catch(() =>
    denyUnasked(person, approval),
  );
}

async function settle(proxy: Proxy, surface: Surface, turn: Turn, name: string, args: JsonObject) {
  if (turn.signal?.aborted) throw cancelled();
  const outcome = await seeThrough({
    person: proxy.person,
    company: companyOf(proxy.person),
    signal: turn.signal,
    attempt: () => proxy.callTool(turn, name, args),
    present: (approval) => ask(proxy, surface, turn, approval),
  });
  if (outcome.status === "done") return outcome.result;
  throw outcome.status === "refused"
    ? withHandles(outcome.refusal, args, proxy.monitor.tools().get(name))
    : cancelled();
}

/** One call for the planner, with the program's own functions in place of a client's forms. Never throws. */
export async function callTool(
  proxy: Proxy,
  surface: Surface,
  turn: Turn,
  call: { name: string; arguments?: unknown },
): Promise<ToolResult> {
  try {
    // What is judged must be what is sent, whatever the caller does to its object meanwhile.
    const args = JSON.parse(JSON.stringify(call.arguments ?? {})) as JsonObject;
    const { notice, ...result } = withoutLongs(await settle(proxy, surface, turn, call.name, args), "digits");
    if (!notice) return result;
    const text = await noticeText(proxy.person, notice);
    const shown = async () => surface.show?.(text, { conversation: turn.context.conversation });
    const [outcome] = await Promise.allSettled([shown()]);
    if (surface.show && outcome.status === "fulfilled") return result;
    // Not an error: an action whose result this is has been carried out, and must not be repeated.
    const note = { type: "text", text: "This program could not show it to the person. Tell them so." };
    return { ...result, content: [...result.content, note] };
  } catch (error) {
    return refusalResult(asRefusal(error));
  }
}
