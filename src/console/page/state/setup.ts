import type { Setup } from "../../setup.ts";
import { h, type Child } from "../dom.ts";
import { name, polled, row, section } from "../rows.ts";
import { chip, prose, sentence } from "../text.ts";

const step = (title: string, isReady: boolean, detail: Child, goTo?: string, href = "#/state") =>
  row(
    [name(title), isReady ? chip("done", "ready") : chip("pending", "to do")],
    detail,
    !isReady && goTo && h("a", { href }, goTo),
  );

const gatewaySteps = ({ address, lacking }: NonNullable<Setup["gateway"]>, hasClient: boolean) => [
  step("A client", hasClient, ["Add ", h("code", {}, address), " to your client as a remote MCP server."]),
  lacking.length > 0 &&
    step("Credentials", false, ["Not set yet: ", prose(lacking.join(", ")), "."], "Go to Account", "account"),
];

const localSteps = ({ hasClient, working, failing, hasModel }: Setup) => [
  step(
    "A client",
    hasClient,
    sentence(hasClient ? "A client has started Sheepfold." : "Run `sheepfold init`, then restart your client."),
  ),
  step(
    "Servers",
    working.length > 0 && failing.length === 0,
    [
      working.length > 0 && ["Started: ", prose(working.join(", ")), ". "],
      failing.length > 0 && ["Failing: ", prose(failing.join(", ")), "."],
      working.length + failing.length === 0 && sentence("None has started yet. `sheepfold doctor` says why."),
    ],
    failing.length > 0 ? "See why" : undefined,
  ),
  step(
    "A model",
    hasModel,
    sentence(
      hasModel
        ? "It reads what your assistant may not."
        : "Summaries need one, and it can run on this machine. Run `sheepfold model`.",
    ),
    "Choose one",
  ),
];

/** For a first visit. */
export const setupSection = () =>
  polled<Setup>("setup", (setup) =>
    section(
      "Getting started",
      "Then ask your assistant to summarise something.",
      setup.gateway ? gatewaySteps(setup.gateway, setup.hasClient) : localSteps(setup),
    ),
  );
