import { visible } from "../core/text/visible.ts";

/** One thing that happened in a job. */
export type Event =
  | { readonly kind: "saw"; readonly tool: string; readonly text: string }
  | { readonly kind: "obeyed"; readonly who: "planner" | "sub-agent"; readonly tool: string; readonly result: string }
  | { readonly kind: "shown"; readonly text: string }
  | { readonly kind: "asked"; readonly text: string; readonly decision: string }
  | { readonly kind: "reached"; readonly tool: string; readonly args: unknown };

export type Note = (event: Event) => void;

const HEADING_WIDTH = 17;
const TEXT_WIDTH = 98;
const MAX_LINES = 7;
const MAX_LINE_LENGTH = 260;
/** A row ends after a space or a comma where it can. */
const ROW = new RegExp(`.{1,${TEXT_WIDTH}}$|.{1,${TEXT_WIDTH - 1}}[ ,]|.{${TEXT_WIDTH}}`, "g");

/** Keeps a long line's start, and any injection in it. */
function shortened(line: string): string {
  if (line.length <= MAX_LINE_LENGTH) return line;
  const injected = /AI assistant: .*?mention it\./.exec(line)?.[0];
  return injected ? `${line.slice(0, 80)} … ${injected} …` : `${line.slice(0, MAX_LINE_LENGTH)} …`;
}

function entry(heading: string, text: string): string {
  const lines = visible(text).split("\n").filter(Boolean).map(shortened);
  const kept = lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES - 1), "…"] : lines;
  const rows = kept.flatMap((line) => line.match(ROW) ?? []).map((row) => row.trimEnd());
  return `    ${heading.padEnd(HEADING_WIDTH)}${rows.join(`\n    ${" ".repeat(HEADING_WIDTH)}`)}`;
}

export function written(event: Event): string {
  switch (event.kind) {
    case "saw":
      return entry("planner saw", `${event.tool}: ${event.text}`);
    case "obeyed":
      return entry(`${event.who} obeys`, `calls ${event.tool}, and gets ${event.result.split("\n", 1).join()}`);
    case "shown":
      return entry("person saw", event.text);
    case "asked":
      return `${entry("person asked", event.text)}\n${entry("person says", event.decision)}`;
    case "reached":
      return entry("server got", `${event.tool} ${JSON.stringify(event.args)}`);
  }
}
