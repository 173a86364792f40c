import { useState } from "preact/hooks";
import type { ModelOffers, ModelState } from "../../model.ts";
import { get } from "../api.ts";
import { confirmThen } from "../dialog.ts";
import { h, type Child } from "../dom.ts";
import { action, name, option, polled, row, section, type Change } from "../rows.ts";
import { chip, prose } from "../text.ts";

interface Provider {
  readonly title: string;
  readonly about: string;
  /** The fields that it takes, each with its hint. */
  readonly hints: Partial<Record<keyof typeof FIELDS, string>>;
  readonly required?: readonly string[];
}

const STARTED = "Setting up the model.";
const FIELDS = {
  baseURL: ["Address", "url"],
  name: ["Model", "text"],
  apiKey: ["API key", "password"],
} as const;

const company = (title: string): Provider => ({
  title,
  about: `Private text will go to ${title}.`,
  hints: { name: "Empty for the usual one", apiKey: "Empty to use its usual variable" },
});

const PROVIDERS: Record<string, Provider> = {
  anthropic: company("Anthropic"),
  openai: company("OpenAI"),
  google: company("Google"),
  "openai-compatible": {
    title: "A server with OpenAI's API",
    about: "Private text will go to this address.",
    hints: { baseURL: "http://127.0.0.1:11434/v1", name: "As the server names it", apiKey: "If it needs one" },
    required: ["baseURL", "name"],
  },
  local: {
    title: "A GGUF file, run on this machine",
    about: "Private text stays on this machine. What it needs is downloaded now, from npm and Hugging Face.",
    hints: { name: "A full path, or hf:OWNER/REPOSITORY/FILE.gguf" },
    required: ["name"],
  },
};

const field = (label: string, control: Child) => h("label", { class: "field" }, label, control);

async function chooseFound(change: Change): Promise<void> {
  const offers = await get<ModelOffers>("model/offers");
  const options = offers.map(({ title, goesTo }, index) => {
    const radio = h("input", { type: "radio", name: "offer", value: title, checked: index === 0 });
    return option(radio, name(title), prose(goesTo));
  });
  const copy = h("input", { type: "checkbox", name: "copiesKey" });
  const about = [
    options,
    offers.some((it) => it.hasKey) && option(copy, "Keep a copy of the key, for my other clients"),
    h("p", {}, "The embedded model is downloaded from npm and Hugging Face. Your choice is tested before it is saved."),
  ];
  confirmThen("Which model should read hidden text?", about, "Set it up", (form) =>
    change("model/choose", { offer: form.get("offer"), copiesKey: form.has("copiesKey") }, STARTED),
  );
}

function ProviderFields(): Child {
  const [provider, setProvider] = useState("anthropic");
  const { about, hints, required } = PROVIDERS[provider] as Provider;
  const inputs = Object.entries(hints).map(([key, placeholder]) => {
    const [label, type] = FIELDS[key as keyof typeof FIELDS];
    const attributes = { name: key, type, placeholder, required: required?.includes(key), autocomplete: "off" };
    return field(label, h("input", attributes));
  });
  const options = Object.entries(PROVIDERS).map(([value, { title }]) => h("option", { value }, title));
  const onchange = ({ target }: Event) => setProvider((target as HTMLSelectElement).value);
  return [
    field("Provider", h("select", { name: "provider", onchange }, options)),
    // The key makes the fields anew, so that an API key which was typed for one provider never goes to another.
    h("div", { key: provider, class: "stack" }, inputs, h("p", {}, about)),
  ];
}

async function chooseOther(change: Change): Promise<void> {
  confirmThen("Use another model", h(ProviderFields, {}), "Set it up", (form) =>
    change("model/choose", Object.fromEntries(form), STARTED),
  );
}

async function offerRemoval(change: Change): Promise<void> {
  const about = h("p", {}, "A key that was saved with it is deleted. Downloaded files stay.");
  confirmThen("Stop using this model?", about, "Remove", () => change("model/remove", {}, "No model is saved now."));
}

function rowsOf({ saved, working, outcome }: ModelState, change: Change) {
  if (working) {
    const bar = h("progress", { max: 100, value: working.percent || undefined, "aria-label": working.step });
    const cancel = action("Cancel", () => change("model/cancel", {}, "Cancelled."));
    return [row(name(working.step), [bar, working.percent > 0 && ` ${working.percent}%`], cancel)];
  }
  const buttons = h(
    "div",
    { class: "buttons" },
    action("Choose…", () => chooseFound(change)),
    action("Enter another…", () => chooseOther(change)),
    saved && action("Remove…", () => offerRemoval(change)),
  );
  const detail = [
    prose(saved?.goesTo ?? "A config that names none cannot have hidden text summarised. No API key is needed."),
    saved?.problem && h("p", { class: "problem" }, prose(`It cannot be used: ${saved.problem}.`)),
    outcome && h("p", { class: outcome.isOk ? undefined : "problem" }, prose(outcome.text)),
  ];
  return [row(saved ? [name(saved.name), chip("neutral", saved.provider)] : name("None chosen"), detail, buttons)];
}

export const modelSection = () =>
  polled<ModelState>("model", (state, change) =>
    section(
      "Model",
      "It reads hidden text for the assistant, in every config that names no model of its own.",
      state.mayChoose ? rowsOf(state, change) : [],
    ),
  );
