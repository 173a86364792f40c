import type { State } from "../../state.ts";
import { confirmThen } from "../dialog.ts";
import { button, counted, h } from "../dom.ts";
import { isOnGateway } from "../inbox.ts";
import { action, name, path, row, section, type Change } from "../rows.ts";
import { chip, prose } from "../text.ts";

const HEALTH_TONES = { up: "done", starting: "pending", down: "failed", stopped: "neutral" };
const DIFF_STYLES = { "+": "done", "-": "failed", " ": undefined };

function pinRow({ id, config, server, tool, kind, lines }: State["pins"][number], change: Change) {
  const accept = () =>
    confirmThen(
      "Accept this text?",
      h("p", {}, "The assistant will read it as trusted. Accept it only if it describes the tool and gives no orders."),
      "Accept",
      () => change("pins/accept", { id, config, server }, "The change is accepted."),
    );
  const diff = lines.map(({ mark, text }) => h("span", { class: DIFF_STYLES[mark] }, `${mark} `, prose(text)));
  return row(
    [name(server), tool === undefined ? "instructions" : h("code", {}, prose(tool)), chip("pending", kind)],
    path(config),
    button("Accept", accept),
    h("pre", { class: "diff", tabindex: 0 }, diff),
  );
}

function serverRow(health: State["servers"][number], change: Change) {
  const { config, server, status, problem, tools, withheld, restarts, unsafeOutput } = health;
  const output = problem && unsafeOutput.trim();
  const retry = () => change("servers/retry", { config, server }, "Trying again. The result appears here.");
  // A gateway starts a person's servers anew when they save a credential.
  const lacksCredential = isOnGateway && problem?.startsWith("was not started");
  const mayRetry = status === "down" && !lacksCredential;
  return row(
    [name(server), chip(HEALTH_TONES[status], status), withheld > 0 && chip("pending", `${withheld} withheld`)],
    [
      problem && h("p", { class: "problem" }, "It ", prose(problem), "."),
      lacksCredential && h("p", {}, "Enter your credentials under ", h("a", { href: "account" }, "Account"), "."),
      problem && status === "stopped" && h("p", {}, "Once that is fixed, restart your client."),
      [counted(tools, "tool"), restarts > 0 && `, ${counted(restarts, "restart")}`, " · ", path(config)],
    ],
    mayRetry && action("Try again", retry),
    output &&
      h(
        "figure",
        { class: "output" },
        h("figcaption", { class: "detail" }, "The last that it printed, which the assistant never sees"),
        h("pre", { class: "diff", tabindex: 0 }, h("span", {}, prose(output))),
      ),
  );
}

const spendingRow = ({ model, calls, input, output }: State["spending"][number]) =>
  row(
    name(model),
    counted(calls, "call"),
    h("span", { class: "figure" }, `${input.toLocaleString("en")} in, ${output.toLocaleString("en")} out`),
  );

export const pinsSection = ({ pins }: State, change: Change) =>
  section(
    "Changed tools",
    "Withheld from the assistant until you accept them.",
    pins.map((it) => pinRow(it, change)),
  );

export const serversSection = ({ servers }: State, change: Change) =>
  section(
    "Servers",
    "As the latest proxy found them.",
    servers.map((it) => serverRow(it, change)),
    isOnGateway
      ? `Your servers start when you connect a client to \`${location.origin}/mcp\`.`
      : "No proxy has started a server yet. Run `sheepfold init`, then restart your client.",
  );

export const tokensSection = ({ spending }: State) =>
  section(
    "Tokens",
    "Spent by sub-agents, as far back as the audit log goes.",
    spending.map(spendingRow),
    "None spent. A model appears here once a sub-agent has read something.",
  );
