import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { canonical, own, stringsIn, type Json, type JsonObject } from "../../core/json/json.ts";
import { CLIENTS } from "../known-clients.ts";
import { configOfEntry, isProxyEntry, proxyEntry, thisLauncher, variablesOf, type Launcher } from "../entry.ts";
import { formatOf } from "../files.ts";
import { objectAt, unreadable, valueAt } from "../formats/format.ts";
import { jsonc } from "../formats/jsonc.ts";
import { withHooks } from "../hook-settings.ts";
import { blocksOf, digestOf, isSameSite, narrowness, type Block, type Site } from "../ledger.ts";
import { ENTRY, thisSystem, type System } from "../../policy/client-files.ts";
import { loginCommand } from "../../policy/commands.ts";
import { defaultConfigPath } from "../../policy/places.ts";
import { clientRules, hookSettingsFile } from "./client-rules.ts";
import type { Draft } from "./draft.ts";
import { shippedMatches, type Packs } from "./match-pack.ts";
import { translate } from "./translate.ts";
import { editRecorded, freeName, ledgerIn, type Moved } from "./undo.ts";
import { forwardOwn, forwardsOf } from "./variables.ts";

export interface Setup {
  readonly system: System;
  readonly home: string;
  readonly launcher: Launcher;
  readonly packs: Packs;
  readonly defaultConfig: string;
  /** From `--config`. */
  readonly chosenConfig?: string | undefined;
  /** The person's answers, as keys for a config that is being created. */
  readonly answers: JsonObject;
  /** The saved model's key, whose variable a new entry must be given if it refers to one. */
  readonly modelKey?: string;
}

export const thisSetup = (home: string, chosenConfig?: string, answers: JsonObject = {}): Setup => ({
  system: thisSystem(),
  home,
  launcher: thisLauncher(home),
  packs: shippedMatches(),
  defaultConfig: defaultConfigPath(),
  chosenConfig,
  answers,
});

/** INVARIANT: names and paths only. A command line, URL, variable or header may hold a secret. */
export interface Report {
  readonly lines: readonly string[];
  readonly isNewConfig?: boolean;
  readonly moved?: readonly Moved[];
}

const NEW_CONFIG = `// Sheepfold's config. \`sheepfold doctor\` checks it, and \`sheepfold labels list\` shows what each tool may do.
{
  "mcpServers": {},
  // Who may receive private data without a prompt: "*@acme.example", "wiki.acme.example", "github:acme/private-repo".
  "insiders": [],
  // Clients wait about this long for a server that is slow to start.
  "limits": { "startSeconds": 25 }
}
`;

/** Each list gets a config of its own, since two clients may mean different things by one name or variable. */
function chooseConfig(site: Site, entry: Json | undefined, known: readonly Block[], setup: Setup): string {
  const named = configOfEntry(entry);
  if (named !== undefined && existsSync(named)) return named;
  if (setup.chosenConfig !== undefined) return setup.chosenConfig;
  const isClaimed = (file: string) => known.some(({ config }) => config === file);
  if (entry ? named === undefined : !isClaimed(setup.defaultConfig)) return setup.defaultConfig;
  const fileOf = (name: string) => join(dirname(setup.defaultConfig), `${name}.json`);
  const project = site.folder === undefined ? "" : `-${basename(site.folder).replace(/[^\w.-]+/g, "-")}`;
  return fileOf(freeName(site.client + project, (name) => isClaimed(fileOf(name))));
}

const connectionOf = (server: Json | undefined) =>
  canonical(["command", "args", "env", "cwd", "url", "headers"].map((key) => valueAt(server, [key])));

function describe(name: string, server: JsonObject, dropped: readonly string[], file: string): string {
  const { pack, disabled, url, headers } = server;
  const excluded = stringsIn(server["excludeTools"] ?? []);
  return [
    typeof pack === "string" ? `pack ${pack}` : "no pack: every call is privileged until its labels are drafted",
    ...(disabled ? ["stays switched off"] : []),
    ...(excluded.length ? [`still without ${excluded.join(", ")}`] : []),
    ...(url && !headers ? [`if it needs a sign-in, run ${loginCommand({ file }, name)}`] : []),
    ...(dropped.length ? [`not carried over: ${dropped.join(", ")}`] : []),
  ].join("; ");
}

/** Moves one list of servers behind the proxy, in the draft. */
export function adopt(draft: Draft, site: Site, setup: Setup): Report {
  const { client, file, path } = site;
  const format = formatOf(file);
  const oldText = draft.read(file) ?? "";
  const document = format.parse(oldText, file);
  const { [ENTRY]: oldEntry, ...servers } = objectAt(document, path);
  if (oldEntry !== undefined && !isProxyEntry(oldEntry)) {
    throw unreadable(file, undefined, `it has a server named "${ENTRY}" that does not run \`sheepfold serve\``);
  }
  const ledger = ledgerIn(draft, setup.home);
  const known = blocksOf(ledger);
  const earlier = known.find((block) => isSameSite(block, site));
  const config = earlier?.config ?? chooseConfig(site, oldEntry, known, setup);
  // The client starts only the narrowest entry named "sheepfold", so that one must serve the wider lists too.
  const wider = known
    .filter((it) => it.client === client && narrowness(it) < narrowness(site) && it.config !== config)
    .filter((it) => it.folder === undefined || it.folder === site.folder)
    .sort((a, b) => narrowness(b) - narrowness(a))
    // The person's other lists, such as those of other profiles, are not in force beside the first.
    .filter((it, _, all) => it.folder !== undefined || it === all.find(({ folder }) => folder === undefined));

  const oldConfig = draft.read(config);
  const seed = wider[0] && draft.read(wider[0].config);
  let configText = oldConfig ?? (seed ? jsonc.set(seed, ["mcpServers"], {}) : NEW_CONFIG);
  const served = (name: string) => valueAt(jsonc.parse(configText, config), ["mcpServers", name]);
  const serve = (name: string, server: Json) => (configText = jsonc.set(configText, ["mcpServers", name], server));

  const ruleFor = clientRules(site, document, setup.system);
  const moved = new Map(Object.entries(earlier?.moved ?? {}));
  const inherited = new Set(earlier?.inherited);
  const forwards = Object.assign({}, ...wider.map(forwardsOf), earlier?.forwards) as Record<string, string>;
  const lines: string[] = [];
  const arrivals: Moved[] = [];
  const added: Json[] = [];
  // What the entry has under its plain name was meant for the proxy, or for other servers.
  const withheld = Object.keys(variablesOf(oldEntry)).filter((it) => !/^(SHEEPFOLD_|PATH$)/i.test(it));
  for (const [name, raw] of Object.entries(servers)) {
    const rule = isProxyEntry(raw) ? { stays: "it is a Sheepfold proxy" } : ruleFor(name);
    const context = { ...rule, system: setup.system, forwards, withheld };
    const result = rule.stays === undefined ? translate(raw, client, setup.packs, context) : { stays: rule.stays };
    if ("stays" in result) {
      lines.push(`leave ${name}: ${result.stays}`);
      continue;
    }
    const { server } = result;
    const isOther = (it: string) => served(it) !== undefined && connectionOf(served(it)) !== connectionOf(server);
    const replaces = inherited.delete(name);
    const free = replaces ? name : freeName(name, isOther);
    if (replaces || served(free) === undefined) serve(free, server);
    else if (server["excludeTools"]) {
      // The config has this server already, and must not go on serving what the client denied.
      const excluded = stringsIn([valueAt(served(free), ["excludeTools"]) ?? [], server["excludeTools"]]);
      configText = jsonc.set(configText, ["mcpServers", free, "excludeTools"], [...new Set(excluded)]);
    }
    const isKept = (it: string) => moved.has(it) && canonical(moved.get(it)) !== canonical(raw);
    const kept = freeName(name, isKept);
    moved.set(kept, raw);
    Object.assign(forwards, result.forwards);
    arrivals.push({ site, name, kept, served: free, config });
    added.push(server);
    lines.push(`move ${name}${free === name ? "" : ` as ${free}`} (${describe(free, server, result.dropped, config)})`);
  }
  const leaving = arrivals.map(({ name }) => name);
  // Claude Code's hooks need a config even where there is no server yet.
  const isWanted = leaving.length > 0 || oldEntry !== undefined || (client === "claude-code" && !site.folder);
  if (!isWanted) return { lines };

  for (const block of wider) {
    const theirs = objectAt(jsonc.parse(draft.read(block.config) ?? "", block.config), ["mcpServers"]);
    for (const name of Object.keys(theirs).filter((it) => !inherited.has(it) && served(it) === undefined)) {
      serve(name, own(theirs, name) ?? {});
      added.push(served(name) ?? {});
      inherited.add(name);
      lines.push(`copy ${name} from ${block.config}, whose entry this one hides`);
    }
  }
  if (oldConfig === undefined) {
    for (const [key, value] of Object.entries(setup.answers)) configText = jsonc.set(configText, [key], value);
    for (const value of [...stringsIn(setup.answers), setup.modelKey ?? ""]) forwardOwn(value, client, forwards);
  }

  const entry = proxyEntry(site, setup.launcher, config, forwards, oldEntry, added);
  const isEntryNew = canonical(entry) !== canonical(oldEntry);
  let text = leaving.reduce((all, name) => format.set(all, [...path, name], undefined), oldText);
  if (isEntryNew) text = format.set(format.set(text, [...path, ENTRY], undefined), [...path, ENTRY], entry);
  if (text === oldText && configText === oldConfig) return { lines };

  const expected = {
    ...Object.fromEntries(Object.entries(servers).filter(([name]) => !leaving.includes(name))),
    [ENTRY]: entry,
  };
  if (canonical(objectAt(format.parse(text, file), path)) !== canonical(expected)) {
    throw unreadable(file, undefined, "its list of servers cannot be edited in place");
  }
  lines.push(`${oldEntry ? "update" : "add"} "${ENTRY}", which serves ${config}`);
  if (narrowness(site) === 1 && !oldEntry) lines.push("the entry has this machine's paths: do not commit it");
  if (client === "claude-desktop" && Object.keys(forwards).length > 0) {
    lines.push(`${CLIENTS[client].title} passes on no variables: set those that the config uses in the entry's "env"`);
  }

  const isAllOurs = oldConfig === undefined || digestOf(oldConfig) === earlier?.configDigest;
  const block: Block = {
    path,
    folder: site.folder,
    config,
    configDigest: isAllOurs ? digestOf(configText) : undefined,
    moved: Object.fromEntries(moved),
    inherited: [...inherited],
    forwards,
    ownEntry: earlier ? earlier.ownEntry : oldEntry,
  };
  const others = ledger.find((it) => it.file === file)?.blocks.filter((it) => !isSameSite({ ...site, ...it }, site));
  editRecorded(draft, setup.home, { client, file, blocks: [...(others ?? []), block] }, text, () =>
    draft.write(config, configText, { secret: true }),
  );
  return { lines, isNewConfig: oldConfig === undefined, moved: arrivals };
}

/** Gives Claude Code the hooks, once a list of its servers is behind the proxy. */
export function installHooks(draft: Draft, site: Site, { home, system, launcher }: Setup): Report {
  const blocks = blocksOf(ledgerIn(draft, home)).filter(({ client }) => client === "claude-code");
  const applying = blocks.find((it) => it.folder === undefined) ?? blocks.find((it) => isSameSite(it, site));
  if (!applying) return { lines: [] };
  const file = hookSettingsFile(applying, system);
  const old = draft.read(file) ?? "";
  const text = withHooks(old, file, launcher, system.platform);
  if (text === old) return { lines: [] };
  editRecorded(draft, home, { client: "claude-code", file, blocks: [] }, text);
  return { lines: [`add hooks for the built-in tools to ${file}`] };
}
