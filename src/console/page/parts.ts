import type { Label } from "../../core/label.ts";
import type { Opened } from "../answer/open.ts";
import { TIME_FORMATS } from "../audit/wording.ts";
import type { Inbox } from "../routes.ts";
import { get } from "./api.ts";
import { fill, h, messageOf, svg, type Child } from "./dom.ts";
import { labelChips, prose, sourcesOf } from "./text.ts";
import type { Reader } from "./value.ts";

/** One screen of the console. */
export interface View {
  readonly element: HTMLElement;
  /** Called when it appears, and when the inbox changes. */
  readonly onInbox?: (inbox: Inbox) => void;
  /** Called when it appears, and every few seconds while it can be seen. */
  readonly refresh?: () => Promise<void>;
}

const ICONS = {
  fold: "M4 20V8l2-3 2 3v12M16 20V8l2-3 2 3v12M8 11h8M8 17h8M8 17l8-6",
  approvals: "M12 3l7 3v5c0 5-3 8-7 10-4-2-7-5-7-10V6zM9 12l2 2 4-4",
  answers: "M5 5h14a1 1 0 011 1v9a1 1 0 01-1 1h-8l-4 4v-4H5a1 1 0 01-1-1V6a1 1 0 011-1zM8 9h8M8 12h5",
  activity: "M3 12h4l3-7 4 14 3-7h4",
  state: "M4 7h9M17 7h3M4 17h3M11 17h9M15 4.500v5M9 14.500v5",
  call: "M9 3v5M15 3v5M6 8h12v4a6 6 0 01-12 0zM12 18v3",
  agent: "M6 6h12v12H6zM10 10h4v4h-4zM9 3v3M15 3v3M9 18v3M15 18v3M3 9h3M3 15h3M18 9h3M18 15h3",
  handle: "M6 11h12v9H6zM9 11V8a3 3 0 016 0v3",
  person: "M12 12a4 4 0 100-8 4 4 0 000 8zM5 20c1-3 3.500-5 7-5s6 2 7 5",
  alert: "M12 4l9 16H3zM12 10v4M12 17v.1",
};
export type Icon = keyof typeof ICONS;

export const icon = (name: Icon) =>
  svg("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[name] }));

export const link = (view: string, id: string, ...text: Child[]) =>
  h("a", { href: `#/${view}/${encodeURIComponent(id)}` }, text);

export const button = (text: Child, onclick: () => unknown, style = "") =>
  h("button", { type: "button", class: style, onclick }, text);

/** The proxy's own sentence, in which backticks mark names. Never for anyone else's text. */
export const sentence = (text: string): Child =>
  text.split("`").map((part, index) => (index % 2 ? h("code", {}, prose(part)) : prose(part)));

export const heading = (title: Child, about: Child, ...tools: Child[]) =>
  h("header", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", {}, about)), tools);

export const nothing = (name: Icon, title: string, about: string) =>
  h("div", { class: "nothing" }, icon(name), h("h2", {}, title), h("p", {}, sentence(about)));

export const failure = (error: unknown) => h("p", { class: "problem", role: "alert" }, sentence(messageOf(error)));

/** Fills a box when its content arrives, or says why it did not. */
export function later<E extends HTMLElement>(box: E, content: Promise<Child>): E {
  content.then(
    (child) => fill(box, child),
    (error: unknown) => fill(box, failure(error)),
  );
  return box;
}

const TOAST_MS = 6000;
export const toasts = h("div", { class: "toasts", role: "status" });

export function toast(text: Child, tone = "done"): void {
  const note = h("p", { class: tone }, typeof text === "string" ? sentence(text) : text);
  toasts.replaceChildren(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

const clock = new Intl.DateTimeFormat(undefined, TIME_FORMATS.today);
const calendar = new Intl.DateTimeFormat(undefined, TIME_FORMATS.earlier);

export function when(time: number): HTMLElement {
  const date = new Date(time);
  const format = date.toDateString() === new Date().toDateString() ? clock : calendar;
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, format.format(date));
}

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });

export function age(time: number): HTMLElement {
  const [element, minutes] = [when(time), Math.floor((Date.now() - time) / 60_000)];
  fill(element, minutes < 1 ? "just now" : relative.format(-minutes, "minute"));
  return element;
}

/**
 * Each call behind a value, as a link to what it returned. A server's own value names its call first, and `handle`,
 * where it is known, leads to the one record.
 */
export function sourceLinks(label: Pick<Label, "sources" | "byAgent">, handle?: string, lead = "from "): Child {
  const all = sourcesOf(label);
  const links = all.map(([tool, call], index) => {
    const alike = all.filter(([other]) => other === tool);
    const name = h("code", {}, prose(tool), alike.length > 1 && ` ${alike.findIndex((it) => it[1] === call) + 1}`);
    if (handle && index === 0 && !label.byAgent) return link("value", handle, name);
    return [index > 0 && ", ", call ? link("source", call, name) : name];
  });
  return links.length > 0 && h("span", { class: "sources" }, lead, links);
}

export const provenance = (label: Label) => h("span", { class: "chips" }, labelChips(label), sourceLinks(label));

export const openValue = (handle: string, at: readonly number[] = [], from = 0) =>
  get<Opened>("value", { handle, at: at.join("."), from: String(from) });

export const readerOf = (handle: string, write: Reader["write"] = prose): Reader => ({
  load: async (at, from) => (await openValue(handle, at, from)).shown,
  write,
});

/** Redraws only on a change, so that polling does not take away focus or a selection. */
export function whenChanged<T>(draw: (data: T) => void): (data: T) => void {
  let last: string | undefined;
  return (data) => {
    const now = JSON.stringify(data);
    if (now !== last) draw(data);
    last = now;
  };
}
