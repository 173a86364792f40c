import { writeStep } from "../../../core/handles.ts";
import type { State } from "../../state.ts";
import { counted, h, type Child } from "../dom.ts";
import { later } from "../load.ts";
import { openValue, readerOf, when } from "../parts.ts";
import { action, name, path, row, section, type Change } from "../rows.ts";
import { address, chip, prose, proseWithAddresses } from "../text.ts";
import { drawValue } from "../value.ts";

/** The values that a grant's calls must have, from the call that it was made from. */
async function fixedValues(detail: string, names: readonly string[]): Promise<Child> {
  const pairs = names.map(async (argument) => {
    const handle = `${detail}.args${writeStep(argument)}`;
    const { shown } = await openValue(handle);
    return [
      h("dt", {}, h("code", {}, prose(argument))),
      h("dd", { tabindex: 0 }, drawValue(shown, readerOf(handle, proseWithAddresses))),
    ];
  });
  return h("dl", { class: "pairs" }, await Promise.all(pairs));
}

function grantRow({ id, tool = "", args, uses = 0, until, detail, context }: State["grants"][number], change: Change) {
  const names = Object.keys(args).filter((it) => args[it]?.digest !== undefined);
  const free = Object.keys(args).filter((it) => !names.includes(it));
  return row(
    [h("code", {}, name(tool)), chip("neutral", `${counted(uses, "call")} left`)],
    [
      ["In ", prose(context.client), ", until ", when(until), ". "],
      free.length > 0 && ["Any ", prose(free.join(", ")), ". "],
      names.length > 0 ? "Only with:" : "No argument is fixed.",
    ],
    action("Revoke", () => change("grants/revoke", { id }, "The grant is revoked.")),
    names.length > 0 &&
      detail !== undefined &&
      h(
        "div",
        { class: "fixed" },
        later(
          id,
          () => fixedValues(detail, names),
          (pairs) => pairs,
        ),
      ),
  );
}

const insiderRow = ({ config, party }: State["insiders"][number], change: Change) =>
  row(
    h("strong", {}, address(party)),
    path(config),
    action("Remove", () => change("insiders/remove", { config, party }, "The insider is removed.")),
  );

export const grantsSection = ({ grants }: State, change: Change) =>
  section(
    "Grants",
    "Calls that go ahead without asking.",
    grants.map((it) => grantRow(it, change)),
    "No grants. To make one, choose “Make a grant” when a call asks.",
  );

export const insidersSection = ({ insiders }: State, change: Change) =>
  section(
    "Insiders",
    "Added by you, beside those in the config. They may receive private data.",
    insiders.map((it) => insiderRow(it, change)),
    "None added. To add one, choose “Add an insider” when a call asks.",
  );
