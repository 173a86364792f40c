import { existsSync } from "node:fs";
import { checkClients, type Use } from "../setup/doctor/bypasses.ts";
import { probe } from "./live/probe.ts";
import { counted, fail, failureOf, sectionText, type Section } from "../setup/doctor/report.ts";
import { thisSystem } from "../policy/client-files.ts";
import { withAdopted, findFiles } from "../setup/sites.ts";
import { configPath } from "../policy/load.ts";
import { homeFolder } from "../policy/places.ts";
import { isTerminal, print, readFlags, usageError, type Command } from "./command.ts";

/** The config that was named, or else each that a client uses, and the default. */
function chooseConfigs(named: string | undefined, uses: readonly Use[]): Use[] {
  const real = uses.map((use) => ({ ...use, config: configPath(use.config) }));
  const fallback = { config: configPath(named), env: {} };
  if (named !== undefined) return [real.find(({ config }) => config === fallback.config) ?? fallback];
  const all = existsSync(fallback.config) ? [...real, fallback] : real;
  return all.filter((use, index) => all.findIndex(({ config }) => config === use.config) === index);
}

export const run: Command = async (argv) => {
  const { values: flags, positionals } = readFlags(argv, { json: { type: "boolean" } });
  if (positionals.length > 0) throw usageError("doctor takes only flags. Name a config with --config.");
  const system = thisSystem();
  const clients = checkClients(withAdopted(findFiles(system), homeFolder()), system);
  const sections: Section[] = [];
  function report(section: Section): void {
    sections.push(section);
    if (!flags.json) print(sectionText(section));
  }

  const configs = chooseConfigs(flags.config, clients.uses);
  if (configs.length === 0) report({ title: "Config", checks: [fail("there is none yet. Run `sheepfold init`.")] });
  // One at a time: two configs may start the same server, which may hold a port or a lock.
  for (const use of configs) {
    // A project's servers may be named by relative paths.
    process.chdir(use.folder !== undefined && existsSync(use.folder) ? use.folder : system.cwd);
    report({ title: use.config, checks: await probe(use, isTerminal()).catch(failureOf) });
  }
  clients.sections.forEach(report);

  const count = (wanted: string) =>
    sections.flatMap(({ checks }) => checks).filter((it) => it.status === wanted).length;
  print(
    flags.json
      ? JSON.stringify({ sections }, null, 2)
      : `${counted(count("fail"), "failure")}, ${counted(count("warn"), "warning")}.`,
  );
  return count("fail") > 0 ? 1 : 0;
};
