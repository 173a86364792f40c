import { once } from "node:events";
import { canOpenBrowser, knock, openBrowser } from "../console/address.ts";
import { serveConsole } from "../console/local-server.ts";
import { Problem } from "../core/problem.ts";
import type { Person } from "../store/types.ts";
import { isTerminal, print, readFlags, requireTerminal, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

async function present(person: Person, opens: boolean): Promise<void> {
  const running = await knock(person, opens ? "always" : "never");
  if (!running) throw new Problem("CONSOLE_FAILED", "The console does not answer.", "Run the command again.");
  // Output that is piped may be read by a model.
  if (isTerminal())
    print(`The console is at ${running.unsafeLink}\nThat link is its password: never paste it into a chat.`);
  if (!running.launchLink) return;
  await openBrowser(running.launchLink).then(
    () => print("Opened the console in your browser."),
    (error: Error) => print(`Could not start a browser: ${error.message}`),
  );
}

export const run: Command = (argv) => {
  const { values } = readFlags(argv, { "no-open": { type: "boolean" } });
  const opens = canOpenBrowser() && !values["no-open"];
  if (!opens) requireTerminal("get the console's link");

  return withHome(values.config, async (home) => {
    const interrupted = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
    const stop = await serveConsole(home, { keepAlive: true });
    try {
      await present(home.person, opens);
      if (!stop) return;
      print("Press Ctrl-C to close it.");
      await interrupted;
    } finally {
      await stop?.();
    }
  });
};
