import { visible } from "../core/text/visible.ts";
import { listPinChanges, type PinChange } from "../store/servers/pin-changes.ts";
import { listHealth } from "../store/servers/health.ts";
import { loadConfig } from "../policy/load.ts";
import type { Home } from "../monitor/home.ts";
import { confirm, isTerminal, print, readFlags, usageError, type Command } from "./command.ts";
import { withHome } from "./with-home.ts";
import { auditChange } from "../monitor/audit.ts";

const placeOf = ({ server, config }: PinChange): string => visible(`${server} (${config})`);

/** The names of new tools are the server's text too, so a script or a model gets only counts. */
function count(changes: readonly PinChange[]): number {
  const places = changes.map(placeOf);
  for (const place of new Set(places)) print(`${place}: ${places.filter((it) => it === place).length} withheld`);
  print("Run `sheepfold pins` in a terminal to see and accept them.");
  return changes.length;
}

/** Returns how many are still withheld. */
async function review({ person, powers, audit }: Home, changes: readonly PinChange[]): Promise<number> {
  let left = changes.length;
  for (const change of changes) {
    print(`\n${placeOf(change)}: ${change.kind} ${change.tool === undefined ? "instructions" : `tool ${change.tool}`}`);
    for (const { mark, text } of change.lines) print(`${mark} ${text}`);
    const isAccepted = await confirm("Your assistant will read this text as trusted. Accept it?");
    if (isAccepted === undefined) break;
    if (!isAccepted) continue;
    if (await powers.acceptPin(change)) {
      auditChange(audit, person, { tool: "accept_pin", config: change.config });
      left--;
    } else print("The server no longer offers that text. Run the command again.");
  }
  print(`\n${changes.length - left} accepted, ${left} still withheld.`);
  return left;
}

export const run: Command = async (argv) => {
  const { values, positionals } = readFlags(argv, {});
  const [server, ...more] = positionals;
  if (more.length > 0) throw usageError("Name one server, or none.");
  let left = 0;
  await withHome(values.config, async (home) => {
    const config = values.config === undefined ? undefined : loadConfig(values.config).path;
    const isNamed = (it: { server: string }) => it.server === (server ?? it.server);
    const changes = (await listPinChanges(home.person.records, config)).filter(isNamed);
    if (changes.length > 0) left = isTerminal() ? await review(home, changes) : count(changes);
    else if (server === undefined || (await listHealth(home.person.records, config)).some(isNamed)) {
      print("Nothing is withheld.");
    } else throw usageError(`No proxy has run a server named ${JSON.stringify(server)}.`);
  });
  return left > 0 ? 1 : 0;
};
