import type { State } from "../../state.ts";
import { confirmThen } from "../dialog.ts";
import { button, counted, h } from "../dom.ts";
import { later } from "../load.ts";
import { openValue, readerOf } from "../parts.ts";
import { name, row, section, type Change } from "../rows.ts";
import { provenance } from "../sources.ts";
import { prose } from "../text.ts";
import { drawValue } from "../value.ts";

type Mark = State["resources"][number];

const folded = (resource: string) => `${resource.normalize("NFC").toLowerCase()}/`.replace(/\/+$/, "/");

function writtenTo({ resource, written = [] }: Mark) {
  const draw = (id: string) =>
    later(
      id,
      () => openValue(id),
      ({ shown }) => drawValue(shown, readerOf(id)),
    );
  return [
    h("p", {}, written.length > 0 ? "Written to " : "Nothing is kept of what was written to ", name(resource)),
    written.map(draw),
  ];
}

function resourceRow(mark: Mark, all: readonly Mark[], change: Change) {
  const { resource, label } = mark;
  // Clearing a mark clears those inside it.
  const within = all.filter((it) => folded(it.resource).startsWith(folded(resource)));
  const seen = within.flatMap(({ written = [] }) => written);
  const clear = () =>
    confirmThen(
      "Clear this mark?",
      [
        within.length > 1 &&
          h("p", { class: "caution" }, `This also clears ${counted(within.length - 1, "mark")} inside it.`),
        within.map(writtenTo),
        h("p", {}, "Do this only if you vouch for all of ", name(resource), ": your assistant may then obey it."),
      ],
      "Clear",
      () => change("resources/clear", { resource, seen }, "The mark is cleared."),
    );
  return row(h("code", {}, prose(resource)), provenance(label), button("Clear", clear));
}

export const marksSection = ({ resources }: State, change: Change) =>
  section(
    "Marked resources",
    "Written to by the assistant. Reading one back carries this label.",
    resources.map((it) => resourceRow(it, resources, change)),
  );
