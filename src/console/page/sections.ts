import type { State } from "../state.ts";
import { h, type Child } from "./dom.ts";
import { heading } from "./parts.ts";
import { polled } from "./rows.ts";
import { bundleSection } from "./state/bundle.ts";
import { contextsSection } from "./state/contexts.ts";
import { draftsSection } from "./state/drafts.ts";
import { marksSection } from "./state/marks.ts";
import { modelSection } from "./state/model.ts";
import { allowedSection } from "./state/permits.ts";
import { pinsSection, serversSection, tokensSection } from "./state/servers.ts";

const REMEMBERED = [pinsSection, contextsSection, allowedSection, marksSection, serversSection, tokensSection];

/** The State page, from the top. Each entry has a route of its own. */
export const stateView = (): Child => [
  heading("State", "What Sheepfold remembers, and what you have allowed."),
  h(
    "div",
    { class: "sections" },
    bundleSection(),
    modelSection(),
    polled<State>("state", (state, change) => REMEMBERED.map((draw) => draw(state, change))),
    draftsSection(),
  ),
];
