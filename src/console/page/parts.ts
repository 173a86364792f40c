import { signal } from "@preact/signals";
import type { Opened } from "../answer/open.ts";
import { TIME_FORMATS } from "../audit/wording.ts";
import { get } from "./api.ts";
import { h, messageOf, type Child } from "./dom.ts";
import { prose, sentence } from "./text.ts";
import type { Reader } from "./value.ts";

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
  h("svg", { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" }, h("path", { d: ICONS[name] }));

export const link = (view: string, id: string, ...text: Child[]) =>
  h("a", { href: `#/${view}/${encodeURIComponent(id)}` }, text);

export const heading = (title: Child, about: Child, ...tools: Child[]) =>
  h("header", { class: "heading" }, h("div", {}, h("h1", {}, title), h("p", {}, about)), tools);

export const nothing = (name: Icon, title: string, about: string) =>
  h("div", { class: "nothing" }, icon(name), h("h2", {}, title), h("p", {}, sentence(about)));

const TOAST_MS = 6000;
const toasted = signal<Child>(undefined);

export const Toasts = (): Child => h("div", { class: "toasts", role: "status" }, toasted.value);

export function toast(text: Child, tone = "done"): void {
  const note = h("p", { key: performance.now(), class: tone }, typeof text === "string" ? sentence(text) : text);
  toasted.value = note;
  setTimeout(() => toasted.value === note && (toasted.value = undefined), TOAST_MS);
}

export const toastFailure = (error: unknown): void => toast(messageOf(error), "failed");

const clock = new Intl.DateTimeFormat(undefined, TIME_FORMATS.today);
const calendar = new Intl.DateTimeFormat(undefined, TIME_FORMATS.earlier);

export function when(time: number, words?: string): Child {
  const date = new Date(time);
  const format = date.toDateString() === new Date().toDateString() ? clock : calendar;
  return h("time", { datetime: date.toISOString(), title: date.toLocaleString() }, words ?? format.format(date));
}

export const openValue = (handle: string, at: readonly number[] = [], from = 0) =>
  get<Opened>("value", { handle, at: at.join("."), from: String(from) });

export const readerOf = (handle: string, write: Reader["write"] = prose): Reader => ({
  load: async (at, from) => (await openValue(handle, at, from)).shown,
  csv: async (at) => (await get<{ text: string }>("csv", { handle, at: at.join(".") })).text,
  write,
});
