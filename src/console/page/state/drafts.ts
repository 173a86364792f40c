import type { Draft } from "../../drafts.ts";
import { confirmThen } from "../dialog.ts";
import { button, counted, h } from "../dom.ts";
import { name, option, path, polled, row, section, type Change } from "../rows.ts";
import { prose } from "../text.ts";

type Line = Draft["tools"][number];

const EFFECTS = {
  reads: "Only reads",
  changes: "Changes something",
  grave: "Deletes, pays, shares or runs code",
};

/** The fields of a line are named by its position, since a tool's name is the server's text. */
function lineRow({ tool, about, effect, sendsOut, content, texts }: Line, at: number) {
  const box = (field: string, value: string, isOn: boolean) =>
    h("input", { type: "checkbox", name: `${field}${at}`, value, defaultChecked: isOn });
  const effects = Object.entries(EFFECTS).map(([value, text]) =>
    option(h("input", { type: "radio", name: `effect${at}`, value, defaultChecked: value === effect }), text),
  );
  const takes = content.length > 0 && [", and saves an outsider's text in ", prose(content.join(", "))];
  return h(
    "details",
    {},
    h("summary", {}, name(tool), `: ${EFFECTS[effect].toLowerCase()}`, takes, sendsOut && ", and can send data out"),
    h("p", { class: "detail" }, prose(about)),
    effects,
    option(box("sendsOut", "yes", sendsOut), "What it is given can reach someone other than you"),
    [...new Set([...texts, ...content])].map((text) =>
      option(box("content", text, content.includes(text)), ["An outsider's text may be saved in ", prose(text)]),
    ),
  );
}

function draftRow({ config, server, seen, summary, tools, isLocal, isOwn, ownQuestion }: Draft, change: Change) {
  function save(form: FormData) {
    const lines = tools.map(({ tool }, at) => ({
      tool,
      effect: form.get(`effect${at}`),
      sendsOut: form.has(`sendsOut${at}`),
      content: form.getAll(`content${at}`),
    }));
    const answer = { config, server, seen, tools: lines, isOwn: form.has("isOwn"), makesLocal: form.has("makesLocal") };
    return change("drafts/accept", answer, "Saved. Restart your client.");
  }
  const about = [
    h("p", {}, `${summary} Open a line to change it.`),
    tools.map(lineRow),
    !isLocal &&
      option(
        h("input", { type: "checkbox", name: "makesLocal" }),
        "It keeps all on this machine",
        "Only a tool that takes a URL or a recipient, or says that it sends, then counts as sending.",
      ),
    option(h("input", { type: "checkbox", name: "isOwn", defaultChecked: isOwn }), prose(ownQuestion)),
  ];
  const waiting = tools.filter(({ isSaved }) => !isSaved).length;
  return row(
    name(server),
    [waiting > 0 ? `${counted(waiting, "tool")} without a label, in ` : `${summary} Saved in `, path(config)],
    button(waiting > 0 ? "Review…" : "Correct…", () =>
      confirmThen(["Labels for ", prose(server)], about, "Save", save),
    ),
  );
}

export const draftsSection = () =>
  polled<Draft[]>("drafts", (drafts, change) =>
    section(
      "Servers with no pack",
      "A tool without a label counts as acting and as sending to anyone. A draft goes by the server's own description.",
      drafts.map((it) => draftRow(it, change)),
    ),
  );
