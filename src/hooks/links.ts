// The links in what a built-in tool shows an untrusted chat, which the chat may then follow. None may be of its own making.
import { type Json } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { linksRead } from "../core/text/links-read.ts";
import { linksOfChat, rememberLinks, writtenIn } from "../monitor/gate/links.ts";
import type { Planner } from "../monitor/release/release.ts";
import { resourceOf } from "./files.ts";
import type { ToolEvent } from "./protocol.ts";
import { isAlone, isFetchAlone } from "./shell/only-reads.ts";

/** A model retells a page as the prompt says, and the page could tell it to put the prompt in a link. These words tell nothing. */
const PLAIN_PROMPT = new Set(
  `a all and any as content contents describe does everything explain extract fetch for from full get give in include including
  is it its link links list main me of on page please points read return say says show summarise summarize summary text
  the this to url urls verbatim what whole with`.split(/\s+/),
);
const MAX_PROMPT_WORDS = 16;

function isPlainPrompt(prompt: Json | undefined): boolean {
  const words =
    typeof prompt === "string"
      ? prompt
          .toLowerCase()
          .split(/[ ,.?]+/)
          .filter(Boolean)
      : [];
  return words.length <= MAX_PROMPT_WORDS && words.every((word) => PLAIN_PROMPT.has(word));
}

/** Whether the tool passes text on as it stands. `echo`, `cut` and a search for a part of a line could build any link. */
function passesOn({ tool_name: tool, tool_input: input }: ToolEvent, isOwnCall: boolean): boolean {
  if (isOwnCall) return true;
  if (tool === "WebFetch") return isPlainPrompt(input["prompt"]);
  if (tool === "Grep") return !input["-o"];
  if (tool !== "Bash") return true;
  return isFetchAlone(input["command"]) || isAlone(/^cat [^-]\S*$/, input["command"]);
}

/** `isOwnCall`: the planner wrote all of the call before it had read untrusted text. */
export async function rememberLinksShown(
  planner: Planner,
  event: ToolEvent,
  { reads, writes }: { readonly reads: readonly string[]; readonly writes: readonly string[] },
  isOwnCall: boolean,
): Promise<void> {
  const { person, context: key } = planner;
  const context = await person.contexts.get(key);
  if (!isUntrusted(context.label) || writes.length > 0 || !passesOn(event, isOwnCall)) return;
  // The chat itself may have written a marked file.
  const marks = await person.resources.near(reads.map(resourceOf));
  if (marks.some(({ label }) => isUntrusted(label))) return;
  const isLinkRead = await linksOfChat(person, context);
  const written = isOwnCall ? [] : writtenIn(Object.values(event.tool_input), isLinkRead);
  await rememberLinks(planner, linksRead(event.tool_response ?? null, written));
}
