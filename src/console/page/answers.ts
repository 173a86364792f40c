import { useState } from "preact/hooks";
import type { Notice } from "../../store/types.ts";
import type { Opened } from "../answer/open.ts";
import type { Source } from "../origins.ts";
import { get } from "./api.ts";
import { button, h, type Child } from "./dom.ts";
import { copyButton, saveButton } from "./export.ts";
import { inbox } from "./inbox.ts";
import { later } from "./load.ts";
import { drawAnswer } from "./markdown.ts";
import { openButton } from "./open-link.ts";
import { heading, link, nothing, openValue, readerOf, when } from "./parts.ts";
import { provenance, sourceLinks } from "./sources.ts";
import { chip, prose } from "./text.ts";
import { drawValue } from "./value.ts";

const AT_A_TIME = 10;
const ABOUT_VALUES = "Reading it here tells the assistant nothing.";

const KINDS: Record<Notice["kind"], () => Child> = {
  answer: () => "Answer",
  cause: () => chip("failed", "Why it failed"),
  flag: () => chip("pending", "Flagged as a possible injection"),
};

/** `url` is a raster image's `data:` address. */
const imageTools = (url: string) =>
  saveButton(async () => {
    const content = Uint8Array.from(atob(url.slice(url.indexOf(",") + 1)), (it) => it.charCodeAt(0));
    return { name: `image.${/\/(\w+)/.exec(url)?.[1]}`, content };
  }, "Save the image");

/** Text is saved as .txt, since a viewer of Markdown would load its images. */
function exports(handle: string, stem: string): Child {
  const whole = () => get<{ text: string; isJson: boolean }>("text", { handle });
  const file = async () => {
    const { text, isJson } = await whole();
    return { name: `${stem}.${isJson ? "json" : "txt"}`, content: text };
  };
  return [copyButton(async () => (await whole()).text), saveButton(file)];
}

const card = (key: string, title: Child, tools: Child, open: () => Promise<Opened>, draw: (opened: Opened) => Child) =>
  h(
    "article",
    { key, class: "card answer", tabindex: -1, "data-row": true },
    h("header", {}, h("span", { class: "chips" }, title), h("span", { class: "tools" }, tools)),
    later(key, open, (opened) => [
      h("div", { class: "body" }, draw(opened)),
      h("footer", {}, provenance(opened.label)),
    ]),
  );

function valueCard(handle: string, title: Child): Child {
  const reader = { ...readerOf(handle), isTidy: true, imageTools };
  const draw = ({ shown }: Opened) => h("div", { class: "exact" }, drawValue(shown, reader));
  return card(handle, title, exports(handle, "value"), () => openValue(handle), draw);
}

function noticeCard({ id, kind, at, call, tool, value }: Notice): Child {
  const title = [h("h2", {}, KINDS[kind]()), link("activity", call, h("code", {}, prose(tool))), when(at)];
  if (kind !== "answer") return valueCard(value, title);
  const open = (part: readonly number[] = [], from = 0) =>
    get<Opened>(`answers/${id}`, { at: part.join("."), from: String(from) });
  const load = async (part: readonly number[], from: number) => (await open(part, from)).shown;
  const csv = async (part: readonly number[]) =>
    (await get<{ text: string }>(`answers/${id}/csv`, { at: part.join(".") })).text;
  const tools = [link("value", value, "Plain text"), exports(value, `answer-${new Date(at).toLocaleDateString("sv")}`)];
  return card(id, title, tools, open, (opened) =>
    drawAnswer(opened, { load, csv, imageTools, sources: sourceLinks, linkTools: openButton }),
  );
}

function handleForm(defaultValue = ""): Child {
  const onsubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const handle = new FormData(event.target as HTMLFormElement).get("handle") as string;
    location.hash = `#/value/${encodeURIComponent(handle)}`;
  };
  const words = { placeholder: "Open a handle: h_…", "aria-label": "Handle" };
  return h(
    "form",
    { role: "search", onsubmit },
    h("input", { name: "handle", defaultValue, "data-key": "/", ...words }),
  );
}

function Feed({ wanted }: { wanted: string | undefined }): Child {
  const { notices } = inbox.value;
  const [least, setLeast] = useState(AT_A_TIME);
  const count = Math.max(least, notices.findIndex(({ id }) => id === wanted) + 1);
  const hint =
    "Ask your assistant to summarise your inbox, or a page. It cannot read those itself, so its answer appears here.";
  return h(
    "div",
    { class: "stack" },
    notices.length > 0 ? notices.slice(0, count).map(noticeCard) : nothing("answers", "No answers yet", hint),
    notices.length > count && button("Show older", () => setLeast(count + AT_A_TIME)),
  );
}

export const answersView = (wanted?: string): Child => [
  heading("Answers", "Shown to you only. The assistant cannot read this page.", handleForm()),
  h(Feed, { wanted }),
];

export const valueView = (handle = ""): Child => [
  heading("Value", `What a handle stands for. ${ABOUT_VALUES}`, handleForm(handle)),
  valueCard(handle, h("h2", {}, h("code", {}, prose(handle)))),
];

function drawSource({ tool, call, handle }: Source): Child {
  const title = [h("h2", {}, prose(tool)), call && link("activity", call, "See the call")];
  if (handle) return valueCard(handle, title);
  const why = "A result is stored only if an outsider could have written in it, or it was hidden from the assistant.";
  const header = h("header", {}, h("span", { class: "chips" }, title));
  return h("div", { class: "card" }, header, nothing("handle", "Its result was not kept", why));
}

/** The mail, file or page behind a value. */
export const sourceView = (id = ""): Child => [
  heading("Source", `Where a value came from. ${ABOUT_VALUES}`),
  later(id, () => get<Source>(`sources/${encodeURIComponent(id)}`), drawSource),
];
