// A server's labels in plain words, for the terminal and the console.
import { possibleContent, type Judgement } from "./judge.ts";
import type { Tool } from "./server.ts";

export interface Line extends Judgement {
  readonly tool: string;
  /** The start of the server's own description. */
  readonly about: string;
  /** The arguments that can be named in `content`. */
  readonly texts: readonly string[];
}

const MAX_ABOUT = 200;

export const lineOf = (tool: Tool, judged: Judgement): Line => ({
  ...judged,
  tool: tool.definition.name,
  about: (tool.definition.description ?? "").trim().split("\n", 1).join().slice(0, MAX_ABOUT),
  texts: possibleContent(tool),
});

/** Sentences such as "12 tools only read.", each with the tools that it counts. */
export function groupsOf(lines: readonly Line[], things: string): { sentence: string; tools: string[] }[] {
  function group(some: readonly Line[], one: string, many: string, withContent = false) {
    const nameOf = ({ tool, content }: Line) =>
      withContent && content.length > 0 ? `${tool} (${content.join(", ")})` : tool;
    const sentence = some.length === 0 ? `None ${one}.` : `${some.length} ${some.length === 1 ? one : many}.`;
    return { sentence, tools: some.map(nameOf) };
  }
  const [reads = [], changes = [], grave = []] = ["reads", "changes", "grave"].map((it) =>
    lines.filter(({ effect }) => effect === it),
  );
  const outward = lines.filter(({ sendsOut }) => sendsOut);
  return [
    group(reads, reads.length === 0 ? "only reads" : "tool only reads", "tools only read"),
    group(changes, `changes ${things}`, `change ${things}`, true),
    ...(grave.length > 0
      ? [group(grave, "may delete, pay, share or run code", "may delete, pay, share or run code")]
      : []),
    group(outward, outward.length === 0 ? "sends anything out" : "can send data out", "can send data out"),
  ];
}

export const CONTENT_NOTE = "An outsider's text can be saved without a question only in the arguments in brackets.";

export const ownQuestion = (server: string): string =>
  `Is all that ${server} holds your own? Your assistant will read it and may obey it, so say yes only if no outsider writes there.`;
