import { basename, dirname, join } from "node:path";
import { isList, parseJson, stringsIn, type Json, type JsonObject } from "../../core/json/json.ts";
import { readDocument, readText } from "../files.ts";
import { listAt, objectAt, valueAt } from "../formats/format.ts";
import type { Site } from "../ledger.ts";
import { appsFolder, ENTRY, locate, namesIn, type ClientName, type System } from "../../policy/client-files.ts";
import { isWithin } from "../../policy/paths.ts";
import { settled, sitesIn } from "../sites.ts";
import { stateIn, workspacesIn } from "./editor-state.ts";
import { toolRules } from "./tool-rules.ts";

// A client's own rules about its servers go by name, and would stop applying once a server has moved.

/** What the person has decided about a server outside its own entry. */
export interface Rule {
  readonly isOff?: boolean;
  readonly excludeTools?: readonly string[];
  /** Why the proxy cannot keep to it. */
  readonly stays?: string;
}

type RuleFor = (name: string) => Rule;

type Reader = (site: Site, document: JsonObject, system: System) => RuleFor;

/** One config serves every project, so a switch can be kept only where no project sets it the other way. */
function switched(isOff: boolean, inProjects: readonly (readonly [where: string | undefined, isOff: boolean])[]): Rule {
  const odd = inProjects.find((it) => it[1] !== isOff);
  if (!odd) return { isOff };
  const where = `it is switched ${isOff ? "on" : "off"} for ${odd[0] ?? "a workspace"}`;
  return { stays: `${where}, and the proxy has one switch for all projects; set it alike everywhere to move it` };
}

const settingsOf = (site: Site, system: System) =>
  locate({ ...system, cwd: site.folder ?? system.home })[site.client].settings.map(readDocument);

const listed = (documents: readonly Json[], ...path: string[]) =>
  documents.flatMap((it) => stringsIn(listAt(it, path)));

const claudeCode: Reader = (site, document, system) => {
  const record = (file: string) => objectAt(readDocument(file), ["projects", site.folder ?? ""]);
  const settings = [...settingsOf(site, system), ...locate(system)["claude-code"].user.map(record)];
  const projects = Object.entries(site.folder ? {} : objectAt(document, ["projects"]));
  const barred = settings.flatMap((it) => listAt(it, ["deniedMcpServers"])).map((it) => valueAt(it, ["serverName"]));
  const off = [...listed(settings, "disabledMcpServers"), ...listed(settings, "disabledMcpjsonServers"), ...barred];
  return (name) => {
    if (off.includes(name)) return { isOff: true };
    const offIn = projects.filter(([, project]) => listed([project], "disabledMcpServers").includes(name));
    return switched(
      false,
      offIn.map(([folder]) => [folder, true]),
    );
  };
};

const gemini: Reader = (site, document, system) => {
  const { user, project } = locate({ ...system, cwd: site.folder ?? system.cwd }).gemini;
  const wide = site.folder === undefined ? [document] : [document, ...user.map(readDocument)];
  const here = site.folder === undefined ? project.map(readDocument) : [];
  const [enablement] = settingsOf(site, system);
  const id = (name: string) => name.toLowerCase().trim();
  const has = (it: JsonObject, key: string, name: string) => listed([it], "mcp", key).map(id).includes(id(name));
  const isBarred = (name: string) => (it: JsonObject) =>
    has(it, "excluded", name) || (isList(valueAt(it, ["mcp", "allowed"])) && !has(it, "allowed", name));
  return (name) => {
    if (name !== ENTRY && wide.some(isBarred(ENTRY)))
      return { stays: `the client would not start the proxy; allow "${ENTRY}" under "mcp" in its settings` };
    if (valueAt(enablement, [id(name), "enabled"]) === false || wide.some(isBarred(name))) return { isOff: true };
    return switched(false, here.some(isBarred(name)) ? [[system.cwd, true]] : []);
  };
};

const copilot: Reader = (site, _document, system) => {
  const off = listed(settingsOf(site, system), "disabledMcpServers");
  return (name) => ({ isOff: off.includes(name) });
};

/** The workspaces in which a list is in force. */
const workspacesOf = ({ folder }: Site, user: string) =>
  workspacesIn(user).filter(
    (it) => !folder || (it.folder && isWithin(it.folder, folder) && isWithin(folder, it.folder)),
  );

const vscode: Reader = (site, _document, system) => {
  const own = dirname(site.file);
  const isProfile = basename(dirname(own)) === "profiles";
  const editors = locate(system).vscode.user.map((file) => dirname(file));
  const users = site.folder === undefined ? [isProfile ? dirname(dirname(own)) : own] : editors;
  const wide = [...(isProfile ? [own] : []), ...users].map((user) => stateIn(join(user, "globalStorage")));
  const workspaces = users.flatMap((user) => workspacesOf(site, user));
  return (name) => {
    const id = `mcp.config.${site.folder === undefined ? "usrlocal" : "ws0"}.${name}`;
    const isOn = (state: JsonObject) =>
      valueAt(
        listAt(state, ["mcp.enablement"]).find((it) => valueAt(it, [0]) === id),
        [1],
      );
    const set = workspaces.filter(({ state }) => isOn(state) !== undefined);
    const inProjects = set.map(({ folder, state }) => [folder, isOn(state) === false] as const);
    const isOff = wide.some((state) => isOn(state) === false);
    return switched(site.folder === undefined ? isOff : (inProjects[0]?.[1] ?? isOff), inProjects);
  };
};

const cursor: Reader = (site, _document, system) => {
  const user = join(appsFolder(system), "Cursor", "User");
  const wide = stateIn(join(user, "globalStorage"));
  const workspaces = workspacesOf(site, user);
  // Its command-line program keeps a list for each project, in a folder that is named after the path.
  const projects = join(system.home, ".cursor", "projects");
  const slug = (path: string) => path.replace(/[^A-Za-z\d]+/g, "-").replace(/^-|-$/g, "");
  const inTerminal = namesIn(projects)
    .filter((it) => site.folder === undefined || it === slug(site.folder))
    .map((it) => [it, stringsIn(parseJson(readText(join(projects, it, "mcp-disabled.json")) ?? "[]") ?? [])] as const);
  return (name) => {
    const own = site.folder === undefined ? `user-${name}` : `project-0-${basename(site.folder)}-${name}`;
    const has = (state: JsonObject, key: string) => listed([state], key).some((it) => it.split(":")[0] === own);
    const excludeTools = listed(Object.values(wide), "mcpDisabledTools")
      .filter((it) => it.startsWith(`${own}|`))
      .map((it) => it.slice(own.length + 1));
    const off = [
      ...workspaces.filter(({ state }) => has(state, "cursor/disabledMcpServers")).map(({ folder }) => folder),
      ...inTerminal.filter(([, names]) => names.includes(name)).map(([project]) => project),
    ];
    const isOff = has(wide, "cursor/disabledGlobalMcpServers") || (site.folder !== undefined && off.length > 0);
    return {
      ...switched(
        isOff,
        off.map((where) => [where, true]),
      ),
      excludeTools,
    };
  };
};

/** OpenCode merges its files, entry by entry. */
const opencode: Reader = (site, _document, system) => {
  const { user, project } = locate({ ...system, cwd: site.folder ?? system.cwd }).opencode;
  const listIn = (file: string) => {
    const document = readDocument(file);
    return objectAt(document, sitesIn({ client: "opencode", file }, document)[0]?.path ?? []);
  };
  const beside = (site.folder === undefined ? user : project).map(settled);
  const holder = beside.find((it) => ENTRY in listIn(it)) ?? beside.find((it) => Object.keys(listIn(it)).length > 0);
  const others = [...user, ...project].map(settled).filter((it) => it !== site.file);
  return (name) => {
    if (holder !== undefined && holder !== site.file && beside.includes(site.file))
      return {
        stays: `the client merges this file with ${holder}, and starts one proxy for both; list the server there`,
      };
    const changing = others.find((it) => name !== ENTRY && name in listIn(it) && !valueAt(listIn(it), [name, "type"]));
    return changing === undefined ? {} : { stays: `${changing} changes its entry` };
  };
};

const READERS: Partial<Record<ClientName, Reader>> = {
  "claude-code": claudeCode,
  gemini,
  copilot,
  vscode,
  cursor,
  opencode,
};

/** Throws where a file of switches cannot be read: to guess would switch a server on. */
export function clientRules(site: Site, document: JsonObject, system: System): RuleFor {
  const [forServer, forTools] = [READERS[site.client]?.(site, document, system), toolRules(site, document, system)];
  return (name) => {
    const [whole, parts] = [forServer?.(name) ?? {}, forTools(name)];
    const excludeTools = [...(whole.excludeTools ?? []), ...(parts.excludeTools ?? [])];
    return { isOff: whole.isOff || parts.isOff, stays: whole.stays ?? parts.stays, excludeTools };
  };
}

/** Where the hooks for a list of Claude Code's servers go: never in a project's shared settings. */
export const hookSettingsFile = (site: Site, system: System): string =>
  site.folder === undefined || site.path[0] === "projects"
    ? (locate(system)["claude-code"].settings[0] ?? "")
    : join(site.folder, ".claude", "settings.local.json");
