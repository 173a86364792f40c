import { useState } from "preact/hooks";
import type { Inbox } from "../routes.ts";
import { button, type Child } from "./dom.ts";

const permission = (): NotificationPermission => ("Notification" in window ? Notification.permission : "denied");

export function NotificationOffer(): Child {
  const [given, setGiven] = useState(permission);
  return given === "default" && button("Turn on notifications", () => Notification.requestPermission().then(setGiven));
}

/** Tells a person who is looking elsewhere that something new is here. A notification holds no content. */
export function announce(before: Inbox, now: Inbox): void {
  const known = new Set([...before.approvals, ...before.forms, ...before.notices].map(({ id }) => id));
  const asked = [...now.approvals, ...now.forms].find(({ id }) => !known.has(id));
  const answer = now.notices.find(({ id, kind }) => kind === "answer" && !known.has(id));
  if (document.hasFocus() || !(asked ?? answer)) return;
  // A question on screen is never swapped for another: the person may come back and answer the one they read.
  const isBusy = document.querySelector(asked ? ".approvals, dialog" : ".question, .server-question, dialog");
  if (!isBusy) location.hash = asked ? "#/approvals" : "#/answers";
  if (permission() !== "granted") return;
  const body = asked ? `${"tool" in asked ? asked.tool : "A server"} is waiting for you.` : "An answer is ready.";
  new Notification("Sheepfold", { body, tag: "sheepfold" }).addEventListener("click", () => focus());
}
