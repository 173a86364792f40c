import type { State } from "../../state.ts";
import { counted } from "../dom.ts";
import { when } from "../parts.ts";
import { action, path, row, section, type Change } from "../rows.ts";
import { chip, prose, worded } from "../text.ts";

function allowedRow({ id, sentence, client, config, until, uses }: State["allowed"][number], change: Change) {
  const where = client === undefined ? config !== undefined && path(config) : ["In ", prose(client)];
  return row(
    [worded(sentence), uses !== undefined && chip("neutral", `${counted(uses, "call")} left`)],
    [where, until !== undefined && [", until ", when(until)]],
    action("Revoke", () => change("allowed/revoke", { id }, "It is revoked.")),
  );
}

export const allowedSection = ({ allowed }: State, change: Change) =>
  section(
    "What you have allowed",
    "Each of these lets calls go ahead without asking.",
    allowed.map((it) => allowedRow(it, change)),
    "Nothing is allowed. A question offers this where it would help.",
  );
