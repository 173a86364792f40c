// Hiding fails closed here. A call whose result is to be hidden is put on record before it runs. INVARIANT: the record
// goes only when Claude Code has shown what its model got, and no later call is judged while that is in doubt.
import { setTimeout as sleep } from "node:timers/promises";
import { stringsIn } from "../core/json/json.ts";
import { readsUnhidden, type Planner } from "../monitor/release/release.ts";
import type { Unsettled } from "../store/types.ts";
import type { HookEvent, ToolEvent } from "./protocol.ts";
import { recorded, type Recorded } from "./transcript.ts";

/** Claude Code writes its transcript about ten times a second. */
const FLUSH_MS = 150;
const POLL_MS = 25;
const WAIT_MS = 4000;

/** What Claude Code says, whole, of a call that brought nothing. `…` stands for a part of the call itself. */
const OWN_WORDS = [
  "Claude requested permissions to (use|read from|write to|edit) …, but you haven't granted it yet\\.",
  "Permission to (use …( with command …)?|read …) has been denied\\.",
  "The user doesn't want to proceed with this tool use\\. The tool use was rejected \\(eg\\. if it was a file edit, the " +
    "new_string was NOT written to the file\\)\\. STOP what you are doing and wait for the user to tell you how to proceed\\.",
  "This command requires approval",
  "File does not exist\\. Note: your current working directory is …\\.",
  "Request failed with status code \\d{3}",
  "(getaddrinfo (ENOTFOUND|EAI_AGAIN)|Claude Code is unable to fetch from) …",
].map((pattern) => new RegExp(`^${pattern}$`));

function isOwnWords(text: string, { name, input = null }: Recorded, cwd: string): boolean {
  const parts = [cwd, ...stringsIn(input).flatMap((it) => [it, URL.parse(it)?.hostname ?? it])];
  const unnamed = typeof name === "string" ? text.replace(`to use ${name}`, "to use …") : text;
  return [unnamed, ...parts.filter(Boolean).map((part) => unnamed.replace(` ${part}`, " …"))].some((it) =>
    OWN_WORDS.some((pattern) => pattern.test(it)),
  );
}

/** A replacement is taken whole or not at all, and no outsider can know the fresh id that it holds. */
function wasHidden({ expected = [] }: Unsettled, seen: Recorded, cwd: string): boolean {
  const { result = null } = seen;
  const texts = stringsIn(result);
  if (expected.some((id) => texts.some((text) => text.includes(id)))) return true;
  return typeof result === "string" && isOwnWords(result, seen, cwd);
}

export function makeSettling(planner: Planner, event: HookEvent) {
  const { person, context } = planner;
  const change = (edit: (old: readonly Unsettled[]) => readonly Unsettled[]) =>
    person.contexts.chats.unsettle(context, edit);
  const open = async () => (await person.contexts.get(context)).unsettled ?? [];
  const { transcript_path: transcript, agent_id: agent, cwd } = event;

  /** Says whether the model has read the result. */
  async function close(call: Unsettled, seen: Recorded | undefined): Promise<boolean> {
    const wasRead = !seen || !wasHidden(call, seen, cwd);
    if (wasRead) await readsUnhidden(planner, call.label);
    await change((old) => old.filter(({ id }) => id !== call.id));
    return wasRead;
  }

  /** Once a call is on record, so is every result that its model had when it made it. */
  async function isOnRecord(id: string | undefined): Promise<boolean> {
    if (!transcript || id === undefined) return false;
    for (const until = performance.now() + WAIT_MS; !recorded(transcript, agent, id); await sleep(POLL_MS))
      if (performance.now() > until) return false;
    return true;
  }

  return {
    open,

    /** Before the call runs. */
    expect: (call: Omit<Unsettled, "at" | "agent">) =>
      change((old) => [...old.filter(({ id }) => id !== call.id), { ...call, at: Date.now(), agent }]),

    /** Once all is stored and marked: `proof` is the id that the replacement holds. */
    offer: (id: string, proof: string, label: Unsettled["label"]) =>
      change((old) => old.map((it) => (it.id === id ? { ...it, label, expected: [proof] } : it))),

    /** The results of a round of calls, as they go to the model. */
    async afterBatch({ tool_calls: calls }: Extract<HookEvent, { tool_calls: unknown }>): Promise<boolean> {
      let wasRead = false;
      for (const call of await open()) {
        const found = calls.find(({ tool_use_id: id }) => id === call.id);
        if (
          found &&
          (await close(call, { name: found.tool_name, input: found.tool_input, result: found.tool_response }))
        )
          wasRead = true;
      }
      return wasRead;
    },

    /** Leaves open only the calls whose results cannot have led to this one, such as others of the same round. */
    async beforeCall({ tool_use_id: id }: ToolEvent): Promise<void> {
      const others = async () => (await open()).filter((it) => it.id !== id);
      const earlier = await others();
      if (earlier.length === 0) return;
      const isCurrent = await isOnRecord(id);
      if (earlier.some((it) => it.agent !== agent)) await sleep(FLUSH_MS);
      for (const { id: other, agent: whose } of earlier) {
        const seen = isCurrent && transcript ? recorded(transcript, whose, other) : undefined;
        // Read again, since the call's own hooks have gone on meanwhile.
        const call = (await others()).find((it) => it.id === other);
        if (call && (!seen || seen.result !== undefined)) await close(call, seen);
      }
    },
  };
}
