import type { Draft } from "../../drafts.ts";
import { confirmThen } from "../dialog.ts";
import { button, counted, h } from "../dom.ts";
import { name, option, path, polled, row, section, type Change } from "../rows.ts";
import { prose } from "../text.ts";

function draftRow({ config, server, tools }: Draft, change: Change) {
  const choice = ({ name: tool, about, onlyReads }: Draft["tools"][number]) =>
    option(h("input", { type: "checkbox", name: "reads", value: tool, checked: onlyReads }), name(tool), prose(about));
  const review = () =>
    confirmThen(
      ["Is ", prose(server), " yours alone?"],
      [
        h("p", {}, "Go on only if all that is passed to it stays with you, as with a database on this machine."),
        h("p", {}, "Tick the tools that only read: a sub-agent may call those. Results stay hidden either way."),
        tools.map(choice),
      ],
      "Save",
      (form) => change("drafts/accept", { config, server, reads: form.getAll("reads") }, "Saved. Restart your client."),
    );
  return row(name(server), [`${counted(tools.length, "tool")} in `, path(config)], button("Review…", review));
}

export const draftsSection = () =>
  polled<Draft[]>("drafts", (drafts, change) =>
    section(
      "Tools without a label",
      "Each counts as acting and as sending to anyone, so a sub-agent can use none.",
      drafts.map((it) => draftRow(it, change)),
    ),
  );
