// What the sections of the State page are made of.
import { useEffect, useRef, useState } from "preact/hooks";
import { ApiError, get, post } from "./api.ts";
import { button, h, type Child } from "./dom.ts";
import { SETTLE_MS } from "./keys.ts";
import { REFRESH_MS, useLoaded } from "./load.ts";
import { toast, toastFailure } from "./parts.ts";
import { prose, sentence } from "./text.ts";

/** Posts a change, says `done`, and redraws. */
export type Change = (path: string, body: object, done: string) => Promise<void>;

/** Without `empty`, which says what will appear here, a section with no rows is left out. */
export const section = (title: string, about: string, rows: readonly Child[], empty?: string) =>
  (rows.length > 0 || empty !== undefined) &&
  h(
    "section",
    { "aria-label": title },
    h("h2", { tabindex: -1 }, title),
    h("p", { class: "about" }, sentence(about)),
    h(
      "ul",
      { class: "card rows" },
      rows.length > 0 ? rows : h("li", { class: "faint" }, h("p", {}, sentence(empty ?? ""))),
    ),
  );

export const row = (title: Child, detail: Child, control?: Child, below?: Child) =>
  h("li", {}, h("div", {}, h("p", { class: "chips" }, title), h("div", { class: "detail" }, detail)), control, below);

export const name = (text: string) => h("strong", {}, prose(text));
export const path = (config: string) => h("span", { class: "path" }, prose(config));

/** A radio button or a checkbox, with its words beside it. */
export const option = (input: Child, title: Child, detail?: Child) =>
  h("label", {}, input, h("span", {}, title, detail && h("span", { class: "detail" }, detail)));

/** A button that acts at once, and says so if that fails. */
export const action = (text: Child, act: () => Promise<void>) => button(text, () => act().catch(toastFailure));

function Polled<T>({ route, draw }: { route: string; draw: (data: T, change: Change) => Child }): Child {
  const [changes, setChanges] = useState(0);
  const [isBusy, setBusy] = useState(false);
  const focused = useRef<HTMLElement | null | undefined>(null);
  const { data, error } = useLoaded(() => get<T>(route), [changes], REFRESH_MS);
  // The banner already says when the console cannot be reached.
  useEffect(() => {
    if (error instanceof ApiError && error.status !== 0) toastFailure(error);
  }, [error]);
  const change: Change = async (to, body, done) => {
    // The next row moves under the pointer, where the second half of a double click would land on it.
    setBusy(true);
    try {
      await post(to, body);
      toast(done);
      setChanges((count) => count + 1);
    } finally {
      setTimeout(() => {
        setBusy(false);
        if (document.activeElement === document.body) focused.current?.focus({ preventScroll: true });
      }, SETTLE_MS);
    }
  };
  const onfocusin = () => (focused.current = document.activeElement?.closest("section")?.querySelector("h2"));
  return h("fieldset", { class: "sections", disabled: isBusy, onfocusin }, data !== undefined && draw(data, change));
}

/** Sections that are drawn from one route, and follow its answer. */
export const polled = <T>(route: string, draw: (data: T, change: Change) => Child): Child =>
  h(Polled<T>, { route, draw });
