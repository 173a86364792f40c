// The MCP App. INVARIANT: it never sends the host a message, a log line or model context: those reach the model.
import { App, applyDocumentTheme, type McpUiHostContext } from "@modelcontextprotocol/ext-apps/app-with-deps";
import { render } from "preact";
import type { Label } from "../../core/label.ts";
import type { Opened } from "../answer/open.ts";
import { FRAME_TOOL, NAMES_ANSWER, TICKET_KEY } from "../frame-names.ts";
import { h, messageOf, type Child } from "./dom.ts";
import { copyButton } from "./export.ts";
import { drawAnswer } from "./markdown.ts";
import { labelChips, prose, toolsOf } from "./text.ts";

const main = document.querySelector("main") as HTMLElement;
const show = (content: Child) => render(content, main);
const app = new App({ name: "sheepfold", version: "1" }, {}, { autoResize: true, webMcpBridge: false });

async function fetchPart<T = Opened>(ticket: string, part: object): Promise<T> {
  for (let whole = ""; ;) {
    const request = { ticket, ...part, offset: whole.length };
    const { content, isError } = await app.callServerTool({ name: FRAME_TOOL, arguments: request });
    const reply = content[0]?.type === "text" ? content[0].text : "";
    if (isError) throw new Error(reply);
    const { text, length } = JSON.parse(reply) as { text: string; length: number };
    whole += text;
    if (whole.length >= length) return JSON.parse(whole) as T;
  }
}

const sources = (label: Label) => label.sources.length > 0 && ["from ", prose(toolsOf(label).join(", "))];

/** Opening a link or saving a file would go through the host, so only the console offers those. */
async function draw(ticket: unknown): Promise<void> {
  // A client draws the frame for every query, and only one with `show: true` has a ticket.
  main.hidden = typeof ticket !== "string";
  if (typeof ticket !== "string") return;
  const opened = await fetchPart(ticket, {});
  const load = async (at: readonly number[], from: number) => (await fetchPart(ticket, { at, from })).shown;
  const copy = copyButton(async () => (await fetchPart<{ text: string }>(ticket, { whole: true })).text);
  const about = [
    "The assistant cannot read this. To save it or open a link, run ",
    h("code", {}, "sheepfold console"),
    ".",
  ];
  show([
    h("hgroup", {}, h("h1", {}, "Sheepfold"), h("h2", {}, "Answer")),
    h("div", { key: ticket, class: "answer", tabindex: 0 }, drawAnswer(opened, { load, sources })),
    h("footer", {}, h("span", {}, about), h("span", { class: "chips" }, labelChips(opened.label), copy)),
  ]);
}

const follow = (context?: McpUiHostContext) => context?.theme && applyDocumentTheme(context.theme);
const complain = (error: unknown) =>
  show(
    h("p", { class: "faint" }, messageOf(error), " Recent answers are in ", h("code", {}, "sheepfold console"), "."),
  );

app.addEventListener("toolresult", ({ _meta, content }) => {
  const last = content.findLast((it) => it.type === "text" && NAMES_ANSWER.test(it.text));
  const answer = last?.type === "text" ? NAMES_ANSWER.exec(last.text)?.[1] : undefined;
  draw(_meta?.[TICKET_KEY] ?? (answer && `${answer}.${main.dataset["key"]}`)).catch(complain);
});
app.addEventListener("hostcontextchanged", follow);
await app.connect();
follow(app.getHostContext());
