import { loadConfig } from "../policy/load.ts";
import { principalFolder, principalId } from "../gateway/people.ts";
import { openHome } from "../monitor/home.ts";
import { waitingQuestions, withdraw } from "../monitor/questions/inbox.ts";
import { forgetRecords } from "../store/erase.ts";
import { openBackend } from "../store/open.ts";
import { makePerson } from "../store/person.ts";
import { existsSync } from "node:fs";
import type { Backend } from "../store/backend.ts";
import type { Person } from "../store/types.ts";
import { print, readFlags, usageError, type Command } from "./command.ts";

async function forget(backend: Backend, person: Person): Promise<number> {
  const count = await person.vault.forget();
  print(`Deleted ${count} stored ${count === 1 ? "value" : "values"}. Contexts, marks, grants and pins are kept.`);
  // Nobody could read what these ask about any more.
  for (const question of await waitingQuestions(person)) await withdraw(person, question);
  await forgetRecords(backend, person);
  return 0;
}

export const run: Command = async (argv) => {
  const { values: flags } = readFlags(argv, { person: { type: "string" } });
  const config = flags.config === undefined ? undefined : loadConfig(flags.config);
  const name = flags.person?.replace(/^team:/, "");
  const home = await openHome(config);
  try {
    if (name === undefined && config?.gateway) print("The gateway's people keep their values: name one with --person.");
    if (name === undefined) return await forget(home.backend, home.person);
    if (config?.store !== undefined) return await forget(home.backend, makePerson(home.backend, principalId(name), 1));
    const folder = principalFolder(home.home, name);
    if (!existsSync(folder)) throw usageError(`Nothing is stored for a principal named ${JSON.stringify(name)}.`);
    const own = await openBackend(folder, { vaultBytes: Infinity });
    return await forget(own, makePerson(own, principalId(name), 1)).finally(() => own.close());
  } finally {
    await home.close();
  }
};
