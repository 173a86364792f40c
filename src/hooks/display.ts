// The reply on the person's screen, with its handles filled in. The model keeps the reply as it wrote it.
import { parentChats } from "../policy/parent-chats.ts";
import { fill, handlesIn, textOf } from "../core/handles.ts";
import { Refusal } from "../core/refusal.ts";
import type { Labelled } from "../core/value.ts";
import { inert, visible } from "../core/text/visible.ts";
import { unsafeAside } from "../monitor/release/for-planner.ts";
import type { Person } from "../store/types.ts";
import type { Verdict } from "./protocol.ts";

const MAX_CHARACTERS = 20_000;
const MAX_INLINE = 120;

/** INVARIANT: only where Claude Code says that a person is watching. What `-p` prints, another model may read. */
export const isWatched = (env: Readonly<Record<string, string | undefined>>): boolean =>
  env["CLAUDE_CODE_SESSION_ATTENDED"] === "1" &&
  !env["CLAUDE_CODE_ENTRYPOINT"]?.startsWith("sdk") &&
  parentChats(env).length === 0;

/** Neither Markdown nor a terminal makes a link, a tag or a heading of it, and it cannot close its own quote. */
const defused = (text: string): string =>
  visible(text)
    .replace(/[\\`*_~[\]<>#|&]/g, "\\$&")
    .replace(/[“”]/g, '"')
    .replace(/:(?=\/\/)|(?<=\bwww)\.|(?<=\w)@(?=\w)/gi, "\\[$&\\]");

function quote(item: Labelled): string {
  const whole = textOf(item).trim();
  const text = defused(whole.slice(0, MAX_CHARACTERS));
  if (whole.length <= MAX_INLINE && !whole.includes("\n")) return ` “${text}” `;
  const rest = whole.length > MAX_CHARACTERS ? "(It goes on. `sheepfold show` prints all of it.)\n\n" : "";
  return `\n\n${text.replace(/^/gm, "> ")}\n\n${rest}`;
}

export async function displayed({ vault }: Person, reply: string): Promise<Verdict> {
  const found = new Map<string, Labelled | undefined>();
  for (const id of handlesIn(reply)) found.set(id, await vault.get(id));
  if (![...found.values()].some(Boolean)) return {};
  // The model's own words could make a value part of a link's address.
  const around = (text: string) => inert(text).replace(/\](?=:)/g, "] ");
  const filled = (line: string) => {
    try {
      const pieces = fill(line, (id) => found.get(id));
      return pieces.map((it) => (typeof it === "string" ? around(it) : quote(it))).join("");
    } catch (error) {
      if (error instanceof Refusal) return around(line);
      throw error;
    }
  };
  return { aside: unsafeAside({ displayContent: reply.split("\n").map(filled).join("\n") }) };
}
