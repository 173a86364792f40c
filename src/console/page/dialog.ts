import { render } from "preact";
import { useState } from "preact/hooks";
import { button, h, type Child } from "./dom.ts";
import { CONFIRM, kbd } from "./keys.ts";
import { failure } from "./load.ts";

export const closeDialog = (): void => document.querySelector<HTMLDialogElement>("dialog[open]")?.close();

export function openDialog(title: Child, content: Child): void {
  closeDialog();
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-labelledby", "dialog-title");
  dialog.addEventListener("close", () => (render(null, dialog), dialog.remove()));
  render([h("h2", { id: "dialog-title", tabindex: -1 }, title), content], dialog);
  dialog.showModal();
}

type Act = (form: FormData) => Promise<void>;

function Confirmation({ about, verb, act }: { about: Child; verb: string; act: Act }): Child {
  const [{ isBusy, error }, setState] = useState<{ isBusy?: boolean; error?: unknown }>({});
  const onsubmit = (event: SubmitEvent) => {
    event.preventDefault();
    const form = event.target as HTMLFormElement;
    setState({ isBusy: true });
    act(new FormData(form)).then(
      () => form.closest("dialog")?.close(),
      (reason: unknown) => setState({ error: reason }),
    );
  };
  const buttons = [
    h("button", { class: "primary answers-question", "data-key": "confirm", disabled: isBusy }, verb, kbd(CONFIRM)),
    button(["Cancel", kbd("Esc")], closeDialog),
  ];
  return h("form", { onsubmit }, about, failure(error), h("div", { class: "buttons" }, buttons));
}

/** Asks before something that loosens a rule. The dialog stays open, with the reason, if `act` fails. */
export const confirmThen = (title: Child, about: Child, verb: string, act: Act): void =>
  openDialog(title, h(Confirmation, { about, verb, act }));
