import { useState } from "preact/hooks";
import { h, messageOf, type Child } from "./dom.ts";

const SAID_MS = 2000;
const KEPT_MS = 60_000;

async function copy(text: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    // A chat's frame, or a gateway without TLS, is not given the clipboard, but may still run the Copy command.
    const oncopy = (event: ClipboardEvent) => (
      event.clipboardData?.setData("text/plain", text),
      event.preventDefault()
    );
    document.addEventListener("copy", oncopy);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", oncopy);
    if (!isCopied) throw new Error("Not allowed here: select it to copy it");
  }
}

/** A small button that says for a moment how it went. */
function Tool({
  text,
  done,
  act,
  name,
}: {
  text: string;
  done: string;
  act: () => Promise<void>;
  name?: string;
}): Child {
  const [said, say] = useState("");
  async function onclick(): Promise<void> {
    say(await act().then(() => done, messageOf));
    setTimeout(() => say(""), SAID_MS);
  }
  return h(
    "button",
    { type: "button", class: "link tool", "aria-live": "polite", "aria-label": name, onclick },
    said || text,
  );
}

type Text = () => Promise<string> | string;

export const copyButton = (get: Text, name?: string, text = "Copy") =>
  h(Tool, { text, done: "Copied", name, act: async () => copy(await get()) });

/** A table that scrolls sideways where it must. */
export const drawTable = (content: Child, csv?: Text): Child => [
  h("div", { class: "scroll", tabindex: 0 }, h("table", {}, content)),
  csv && h("p", { class: "table-tools" }, copyButton(csv, undefined, "Copy as CSV")),
];

/** The file's name is the page's own: a value never chooses it, or its type. */
export function saveButton(file: () => Promise<{ name: string; content: BlobPart }>, name?: string): Child {
  async function act(): Promise<void> {
    const { name: download, content } = await file();
    const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  }
  return h(Tool, { text: "Save", done: "Saved", name, act });
}
