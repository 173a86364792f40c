import type { BundleState } from "../../bundle.ts";
import { confirmThen } from "../dialog.ts";
import { button, h } from "../dom.ts";
import { action, name, path, polled, row, section, type Change } from "../rows.ts";
import { chip, prose, sentence } from "../text.ts";

const RESTART = "Quit Claude Desktop and start it again.";

function outsideRow({ lines, canMove, isNewConfig }: BundleState, change: Change) {
  const list = () => lines.map((line) => h("p", {}, prose(line)));
  const insiders = () => [
    h("p", {}, h("label", {}, "Insiders ", h("input", { name: "insiders", placeholder: "*@acme.example" }))),
    h("p", {}, "They may receive your private data without a question. Leave it empty for none."),
  ];
  const move = () =>
    confirmThen(
      "Move these servers behind Sheepfold?",
      [list(), h("p", {}, "They leave Claude Desktop's own file, of which a copy is kept."), isNewConfig && insiders()],
      "Move",
      (form) => change("bundle/move", Object.fromEntries(form), `Moved. ${RESTART}`),
    );
  return row([name("Servers"), chip("pending", "not protected")], list(), canMove && button("Protect…", move));
}

function movedRow({ moved }: BundleState, change: Change) {
  const putBack = () =>
    confirmThen(
      "Put these servers back?",
      h("p", {}, "Claude Desktop will run them itself, with no protection. Do this before you remove the extension."),
      "Put back",
      () => change("bundle/put-back", {}, `Put back. ${RESTART}`),
    );
  return row(
    [name("Servers"), chip("done", "moved")],
    [prose(moved.join(", ")), ". They are protected from Claude Desktop's next start."],
    button("Put back…", putBack),
  );
}

function folderRow({ folder, isTrusted, warning }: BundleState["folders"][number], change: Change) {
  const warn = () => warning && h("p", { class: "problem" }, warning);
  const trust = () =>
    confirmThen(
      ["Trust ", prose(folder), "?"],
      [h("p", {}, "Your assistant will read it and may obey it, so say yes only if no outsider writes there."), warn()],
      "Trust",
      () => change("bundle/trust", { folder, isTrusted: true }, "Trusted from now on."),
    );
  const stop = () => change("bundle/trust", { folder, isTrusted: false }, "No longer trusted.");
  return row(
    [name("Folder"), chip("neutral", isTrusted ? "trusted" : "hidden")],
    [path(folder), warn()],
    isTrusted ? action("Stop trusting", stop) : button("Trust…", trust),
  );
}

const rowsOf = (state: BundleState, change: Change) =>
  [
    state.problem !== undefined && row(name("A file cannot be used"), sentence(state.problem)),
    state.lines.length > 0 && outsideRow(state, change),
    state.moved.length > 0 && movedRow(state, change),
    ...state.folders.map((it) => folderRow(it, change)),
  ].filter(Boolean);

export const bundleSection = () =>
  polled<BundleState | null>(
    "bundle",
    (state, change) =>
      state &&
      section(
        "Claude Desktop",
        "To come back here, switch on Open the console in the extension's settings.",
        rowsOf(state, change),
        "Claude Desktop's own file lists no servers. Extensions and connectors cannot be moved.",
      ),
  );
