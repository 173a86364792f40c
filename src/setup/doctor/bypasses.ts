import { existsSync } from "node:fs";
import { dirname, resolve, win32 } from "node:path";
import { commandFor } from "../../policy/commands.ts";
import { defaultConfigPath } from "../../policy/places.ts";
import type { JsonObject } from "../../core/json/json.ts";
import { CLIENTS } from "../known-clients.ts";
import { configOfEntry, isProxyEntry, isStale, variablesOf } from "../entry.ts";
import { readDocument } from "../files.ts";
import { objectAt, valueAt } from "../formats/format.ts";
import { hooksIn } from "../hook-settings.ts";
import { clientRules } from "../init/client-rules.ts";
import { translate } from "../init/translate.ts";
import type { Site } from "../ledger.ts";
import { locate, type ClientName, type System } from "../../policy/client-files.ts";
import { sitesIn, type ClientFile } from "../sites.ts";
import { fail, failureOf, note, ok, warn, type Check, type Section } from "./report.ts";

/** A config that a client starts the proxy with. */
export interface Use {
  readonly config: string;
  /** The entry's `env`, as the client's file has it. */
  readonly env: JsonObject;
  /** The project that the client starts it in. */
  readonly folder?: string | undefined;
}

function checkSite(site: Site, document: JsonObject, system: System, uses: Use[]): Check[] {
  const where = site.folder === undefined ? site.file : `${site.file} (for ${site.folder})`;
  const ruleFor = clientRules(site, document, system);
  return Object.entries(objectAt(document, site.path)).flatMap(([name, entry]): Check[] => {
    const rule = ruleFor(name);
    const moved = translate(entry, site.client, new Map(), { system });
    const isOff = rule.isOff || valueAt(entry, ["disabled"]) === true || valueAt(entry, ["enabled"]) === false;
    if (isProxyEntry(entry)) {
      const config = configOfEntry(entry) ?? defaultConfigPath();
      // The client fills in a variable, so only it knows which file that is.
      if (!config.includes("${")) {
        const { folder, file } = site;
        uses.push({ config: resolve(folder ?? dirname(file), config), env: variablesOf(entry), folder });
      }
      if (isStale(entry)) return [fail(`${name} in ${where} starts a program that has moved. Run \`sheepfold init\`.`)];
      return [isOff ? warn(`${name} in ${where} is switched off`) : ok(`${name} in ${where} serves ${config}`)];
    }
    if (isOff) return [];
    const stays = "stays" in moved ? moved.stays : rule.stays;
    const next = stays
      ? `It cannot move: ${stays}.`
      : `Run ${commandFor({}, "init", "--client", site.client, "--file", site.file)}.`;
    return [warn(`${name} in ${where} goes round the proxy. ${next}`)];
  });
}

/** On Windows, Claude Code runs commands in PowerShell where it finds no Git Bash, or is told to. */
function checkShell({ platform, env }: System, settings: readonly JsonObject[]): Check[] {
  if (platform !== "win32") return [];
  const setting = (name: string) =>
    [env[name], ...settings.map((it) => valueAt(it, ["env", name]))].filter((it) => typeof it === "string");
  const gits = (env["PATH"] ?? "").split(";").filter((it) => existsSync(win32.join(it, "git.exe")));
  const bashes = [...gits, `${env["ProgramFiles"]}/Git/cmd`].map((it) => win32.join(it, "../bin/bash.exe"));
  const effect = "Sheepfold cannot read PowerShell, so a chat's first command makes it untrusted.";
  if (![...setting("CLAUDE_CODE_GIT_BASH_PATH"), ...bashes].some((it) => existsSync(it)))
    return [warn(`it finds no Git Bash, and so uses PowerShell. ${effect} Install Git for Windows.`)];
  const name = "CLAUDE_CODE_USE_POWERSHELL_TOOL";
  return setting(name).includes("1") ? [warn(`${name} lets it use PowerShell. ${effect}`)] : [];
}

function checkBuiltIns(client: ClientName, system: System): Check[] {
  const { builtIn, whyNoHooks, whyShared = "since its calls do not say which they are from" } = CLIENTS[client];
  if (client !== "claude-code") {
    const why = whyNoHooks ? ` ${whyNoHooks}` : "";
    return [
      warn(`its built-in tools go round the proxy: ${builtIn}.${why} Switch off those that you can do without.`),
      note(
        client === "codex" ? "each of its chats has its own context" : `all its chats share one context, ${whyShared}`,
      ),
    ];
  }
  const settings = locate(system)[client].settings.map((file) => ({ file, document: readDocument(file) }));
  const off = settings.find(({ document }) => valueAt(document, ["disableAllHooks"]) === true);
  if (off) return [warn(`its built-in ${builtIn} go round the proxy: ${off.file} sets "disableAllHooks"`)];
  const init = `Run \`sheepfold init --client ${client}\``;
  const documents = settings.map(({ document }) => document);
  const hooks = hooksIn(documents);
  if (hooks === "none") return [warn(`its built-in ${builtIn} go round the proxy. ${init} to add the hooks.`)];
  if (hooks === "some")
    return [warn(`its tools are blocked, since some hooks are missing. ${init} to upgrade the hooks.`)];
  return [
    ok(`its built-in ${builtIn} pass the gate and get handles, through hooks, with a context for each chat`),
    ...checkShell(system, documents),
  ];
}

function orFailure(check: () => Check[]): Check[] {
  try {
    return check();
  } catch (error) {
    return failureOf(error);
  }
}

/** What each client can reach without the proxy, and the configs that the clients use. */
export function checkClients(files: readonly ClientFile[], system: System): { sections: Section[]; uses: Use[] } {
  const uses: Use[] = [];
  const checkFile = (found: ClientFile) => {
    const document = readDocument(found.file);
    return sitesIn(found, document).flatMap((site) => checkSite(site, document, system, uses));
  };
  const sections = [...new Set(files.map(({ client }) => client))].map((client) => ({
    title: CLIENTS[client].title,
    checks: [
      ...files.filter((it) => it.client === client).flatMap((found) => orFailure(() => checkFile(found))),
      ...orFailure(() => checkBuiltIns(client, system)),
    ],
  }));
  return { sections, uses };
}
