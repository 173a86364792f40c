// A server's own question. All of its text is the server's, and the answer goes only to that server.
import { isList, isObject, type Json, type JsonObject } from "../../core/json/json.ts";
import type { WaitingForm } from "../../store/server-questions.ts";
import { post } from "./api.ts";
import { button, h, type Child } from "./dom.ts";
import { toast, toastFailure } from "./parts.ts";
import { address, prose } from "./text.ts";

const textOf = (value: Json | undefined) => (typeof value === "string" ? value : "");
const listOf = (value: Json | undefined) => (isList(value) ? value : []);
const objectOf = (value: Json | undefined) => (isObject(value) ? value : {});
const isNumeric = ({ type }: JsonObject) => type === "number" || type === "integer";

/** The choices of a field, in any of the ways that MCP lets it list them. */
function choicesOf(field: JsonObject): [value: string, title: string][] {
  const { enum: plain, enumNames, oneOf, anyOf } = field["type"] === "array" ? objectOf(field["items"]) : field;
  if (isList(plain)) return plain.map((it, at) => [textOf(it), textOf(listOf(enumNames)[at] ?? it)]);
  return listOf(oneOf ?? anyOf)
    .map(objectOf)
    .map((it) => [textOf(it["const"]), textOf(it["title"] ?? it["const"])]);
}

function control(name: string, field: JsonObject, required: boolean): Child {
  const { type, default: given } = field;
  if (type === "boolean") return h("input", { name, type: "checkbox", defaultChecked: given === true });
  const options = choicesOf(field).map(([value, title]) =>
    h("option", { value, defaultSelected: [given].flat().includes(value) }, prose(title)),
  );
  const multiple = type === "array";
  if (options.length > 0) return h("select", { name, required, multiple }, !multiple && h("option", {}), options);
  const defaultValue = typeof given === "number" ? String(given) : textOf(given);
  const kind = isNumeric(field) && { type: "number", step: type === "integer" ? 1 : "any" };
  return h("input", { name, required, defaultValue, autocomplete: "off", ...kind });
}

/** Undefined for a field that was left empty. */
function valueOf(data: FormData, name: string, field: JsonObject): Json | undefined {
  if (field["type"] === "boolean") return data.has(name);
  const given = data.getAll(name).filter((it) => typeof it === "string");
  if (!given[0]) return undefined;
  return field["type"] === "array" ? given : isNumeric(field) ? Number(given[0]) : given[0];
}

export function ServerQuestion({ id, form }: WaitingForm): Child {
  const [heading = "", ...lines] = textOf(form["message"]).split("\n");
  const { properties, required } = objectOf(form["requestedSchema"]);
  // A control is named by its place, since a name such as "submit" would replace a member of its form.
  const fields = Object.entries(objectOf(properties)).map(([key, it], at) => [key, objectOf(it), `f${at}`] as const);
  const url = textOf(form["url"]);
  const send = (answer: object) => post(`forms/${id}`, answer).then(() => toast("Sent to the server."), toastFailure);

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    const data = new FormData(event.currentTarget as HTMLFormElement);
    const content = Object.fromEntries(fields.map(([key, field, name]) => [key, valueOf(data, name, field)]));
    void send({ action: "accept", ...(!url && { content }) });
  }

  const rows = fields.map(([key, field, name]) =>
    h(
      "label",
      {},
      prose(textOf(field["title"]) || key),
      control(name, field, listOf(required).includes(key)),
      h("span", { class: "detail" }, prose(textOf(field["description"]))),
    ),
  );
  const buttons = [h("button", { type: "submit" }, "Accept"), button("Decline", () => send({ action: "decline" }))];
  return h(
    "form",
    { class: "card server-question", "aria-label": "A server's question", onsubmit },
    h("h2", {}, prose(heading)),
    h("blockquote", {}, prose(lines.join("\n"))),
    url &&
      h("p", {}, "If you trust this address, open it in a new tab, and then accept: ", h("code", {}, address(url))),
    rows,
    h("div", { class: "buttons" }, buttons),
  );
}
