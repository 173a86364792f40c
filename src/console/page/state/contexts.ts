import type { State } from "../../state.ts";
import { confirmThen } from "../dialog.ts";
import { button, h } from "../dom.ts";
import { link, when } from "../parts.ts";
import { name, path, row, section, type Change } from "../rows.ts";
import { sourceLinks } from "../sources.ts";
import { labelChips, prose } from "../text.ts";

type Context = State["contexts"][number];

const isWorthListing = ({ hasChats, reasons, swept }: Context) =>
  !hasChats || reasons.length > 0 || swept !== undefined;

const byProjectAndTime = ({ chat: a }: Context, { chat: b }: Context) =>
  (a?.project ?? "").localeCompare(b?.project ?? "") || (b?.startedAt ?? 0) - (a?.startedAt ?? 0);

const RESET_BY = {
  console: "You reset it in the console.",
  terminal: "You reset it at a terminal.",
  question: "You reset it, by answering that this is a new chat.",
  program: "The program that uses Sheepfold reset it.",
};

const READ = {
  trusted: "Read private data",
  constrained: "Saw what an outsider could have picked",
  untrusted: "Read an outsider's text",
};

const resetLine = ({ reset }: Context) => reset && h("p", {}, when(reset.at), " ", RESET_BY[reset.by]);

const reasonLine = ({ at, label, reveal }: Context["reasons"][number]) =>
  h(
    "p",
    {},
    when(at),
    ` ${READ[label.integrity]} `,
    sourceLinks(label),
    reveal && [", through ", link("activity", reveal, "a reveal")],
  );

function contextRow(context: Context, change: Change) {
  const { id, client, conversation, chat, config, label, reasons, swept } = context;
  const reset = () =>
    confirmThen(
      "Reset this context?",
      h(
        "p",
        {},
        "Do this only if you have started a new chat in ",
        name(client),
        ". A chat that has read an outsider's text may still obey it, and would be trusted again.",
      ),
      "Reset",
      () => change("contexts/reset", { id }, "The context is reset."),
    );
  return row(
    [
      name(client),
      chat?.project && path(chat.project),
      conversation && h("code", {}, prose(conversation)),
      labelChips(label),
    ],
    [
      chat && h("p", { class: "chips" }, "Started", when(chat.startedAt)),
      resetLine(context),
      reasons.map(reasonLine),
      path(config),
    ],
    (reasons.length > 0 || swept) && button("Reset", reset),
  );
}

export const contextsSection = ({ contexts }: State, change: Change) =>
  section(
    "Contexts",
    "What the assistant has read in each client, or in each chat where the client names them.",
    contexts
      .filter(isWorthListing)
      .toSorted(byProjectAndTime)
      .map((it) => contextRow(it, change)),
    "The assistant has read nothing private or untrusted. A client appears here once it has.",
  );
