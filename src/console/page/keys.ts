import { useLayoutEffect, useState } from "preact/hooks";
import { h } from "./dom.ts";

/**
 * The console can open over a chat in mid-sentence. So a key that answers a question counts only when the window has
 * had the focus, and no other key has been pressed, for this long. A new question's buttons wait as long.
 */
export const SETTLE_MS = 600;

/** False for a moment after `shown` changes, so that a click or a key that was meant for the last thing misses it. */
export function useSettled(shown: object): boolean {
  const [settled, setSettled] = useState<object>();
  useLayoutEffect(() => {
    const timer = setTimeout(() => setSettled(shown), SETTLE_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  return settled === shown;
}

const MODIFIERS = ["Control", "Meta", "Shift", "Alt"];
export const CONFIRM = /Mac|iP/.test(navigator.platform) ? "⌘ ↵" : "Ctrl ↵";

export const kbd = (key: string) => h("kbd", { "aria-hidden": "true" }, key);

function moveFocus(step: number): void {
  const rows = [...document.querySelectorAll<HTMLElement>("[data-row]")];
  const focused = rows.findIndex((row) => row.contains(document.activeElement));
  const current = focused >= 0 ? focused : rows.findIndex((row) => row.hasAttribute("aria-current"));
  const next = rows[Math.max(0, current + step)];
  next?.focus();
  if (next?.dataset["row"] === "select") next.click();
}

/** An element takes a key by naming it in `data-key`. While a dialog is open, only its own elements do. */
export function listenForKeys(): void {
  let disturbedAt = performance.now();
  addEventListener("focus", () => (disturbedAt = performance.now()));
  addEventListener("keydown", (event) => {
    if (MODIFIERS.includes(event.key)) return;
    const isSettled = !event.repeat && performance.now() - disturbedAt > SETTLE_MS;
    const isChord = event.ctrlKey || event.metaKey;
    const key = isChord && event.key === "Enter" ? "confirm" : event.key;
    const isTyping = event.target instanceof Element && event.target.matches("input:not([type=checkbox]), select");
    const dialog = document.querySelector("dialog[open]");
    if (!dialog) disturbedAt = performance.now();
    if (key !== "confirm" && (isChord || event.altKey || isTyping)) return;
    if (!dialog && (key === "j" || key === "k")) return moveFocus(key === "j" ? 1 : -1);

    const target = (dialog ?? document).querySelector<HTMLElement>(`[data-key="${CSS.escape(key)}"]`);
    if (!target) return;
    event.preventDefault();
    if (target instanceof HTMLInputElement) target.focus();
    else if (isSettled || !target.closest(".answers-question")) target.click();
  });
}
