import { loadConfig } from "../policy/load.ts";
import { visible } from "../core/text/visible.ts";
import { listHealth } from "../store/servers/health.ts";
import { isTerminal, print, readFlags, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";

export const run: Command = (argv) => {
  const { values } = readFlags(argv, {});
  return withHome(values.config, async ({ person }) => {
    const all = await listHealth(
      person.records,
      values.config === undefined ? undefined : loadConfig(values.config).path,
    );
    if (all.length === 0) print("No proxy has run a server yet.");
    for (const { server, config, status, tools, withheld, restarts, problem, unsafeOutput } of all) {
      print(visible(`${server} (${config}): ${status}; tools ${tools}, withheld ${withheld}, restarts ${restarts}`));
      if (problem) print(visible(`  It ${problem}.`));
      if (unsafeOutput && isTerminal()) print(visible(unsafeOutput.trimEnd()).replace(/^/gm, "  | "));
    }
  });
};
