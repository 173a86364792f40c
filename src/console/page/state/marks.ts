import type { Review, State } from "../../state.ts";
import { get } from "../api.ts";
import { closeDialog, confirmThen, openDialog } from "../dialog.ts";
import { button, counted, h } from "../dom.ts";
import { action, name, row, section, type Change } from "../rows.ts";
import { provenance } from "../sources.ts";
import { prose, sentence } from "../text.ts";

type Mark = State["resources"][number];

const TONES: Record<string, string> = { "+": "done", "-": "failed", "@": "faint" };

const hides = ({ label }: Mark): boolean => label.integrity === "untrusted";
const placeOf = (resource: string): string => resource.replace(/^file:/, "");

/** The diff has no scroll bar of its own, so the answer below it is reached only by passing all of it. */
function drawItem({ resource, diff, why, isDerived }: Review["items"][number]) {
  const lines = diff.split("\n").map((line) => h("span", { class: TONES[line.charAt(0)] }, prose(line)));
  return [
    h("p", {}, name(placeOf(resource)), isDerived && " was made from the above by a command, and is cleared with it."),
    diff !== "" && h("pre", { class: "diff whole" }, lines),
    why && h("p", { class: "caution" }, sentence(why)),
  ];
}

async function review(change: Change, resource: string): Promise<void> {
  const { items, stillCovered } = await get<Review>("review", { resource });
  const hiding = items.filter(({ hidesNothing }) => !hidesNothing);
  const about = [
    hiding.length > 0 ? hiding.map(drawItem) : h("p", {}, "This hides nothing any more."),
    stillCovered.map((it) => h("p", { class: "caution" }, prose(it))),
  ];
  const shown = items.filter(({ why }) => !why).map((it) => ({ resource: it.resource, seen: it.seen }));
  if (shown.length === 0) return openDialog("This stays marked", [about, button("Close", closeDialog)]);
  const done = stillCovered.length > 0 ? "Its own mark is cleared. A folder's mark still hides it." : "It is endorsed.";
  confirmThen(
    "Endorse this text?",
    [about, h("p", {}, "Your assistant will read all that is shown in full here, trust it, and may obey it.")],
    "Endorse and clear",
    () => change("review/endorse", { items: shown }, done),
  );
}

function markRow(mark: Mark, change: Change) {
  const { resource, label } = mark;
  const clear = () =>
    confirmThen(
      "Clear this mark?",
      h("p", {}, "It hides nothing. It records that ", name(placeOf(resource)), " holds private or picked text."),
      "Clear",
      () => change("resources/clear", { resource }, "The mark is cleared."),
    );
  const control = hides(mark) ? action("Review and clear", () => review(change, resource)) : button("Clear", clear);
  return row(h("code", {}, prose(resource)), provenance(label), control);
}

/** The innermost folder round each two marks that follow each other, so that one answer can cover a project. */
function foldersOf(marks: readonly Mark[]): string[] {
  const paths = marks
    .map(({ resource }) => resource)
    .toSorted()
    .map((it) => it.split("/"));
  const shared = paths.slice(1).map((names, at) => {
    const end = names.findIndex((it, depth) => it !== paths[at]?.[depth]);
    return names.slice(0, end < 0 ? undefined : end).join("/");
  });
  return [...new Set(shared)].filter((it) => it.includes("/") && !marks.some(({ resource }) => resource === it));
}

export function marksSection({ resources }: State, change: Change) {
  const hiding = resources.filter(hides);
  const folders = foldersOf(hiding).map((folder) => {
    const inside = hiding.filter(({ resource }) => resource.startsWith(`${folder}/`));
    const control = action("Review all", () => review(change, folder));
    return row(name(placeOf(folder)), counted(inside.length, "mark"), control);
  });
  return section("Marked resources", "Written to by the assistant. Reading one back carries this label.", [
    ...folders,
    ...resources.map((it) => markRow(it, change)),
  ]);
}
