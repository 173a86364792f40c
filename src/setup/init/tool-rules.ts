// A client's rules about single tools go by name, so they would stop applying once the server has moved.
// The proxy can leave out a tool or a server. It cannot hand a call back to the client to ask, least of all one from a plan.
import { join } from "node:path";
import { isObject, stringsIn, type Json, type JsonObject } from "../../core/json/json.ts";
import { ENTRY, locate, namesIn, type ClientName, type System } from "../../policy/client-files.ts";
import { portable } from "../../policy/server-schema.ts";
import { readDocument } from "../files.ts";
import { listAt, objectAt, valueAt } from "../formats/format.ts";
import type { Site } from "../ledger.ts";
import type { Rule } from "./client-rules.ts";

interface ToolRule {
  /** A glob over the client's names for tools. */
  readonly pattern: string;
  /** `deny` holds for every call. `other` asks, or denies only for some arguments, agents or projects. */
  readonly effect: "deny" | "allow" | "other";
}

interface Dialect {
  /** What the client's name for each tool of a server starts with. */
  prefix(server: string): string;
  /** Where the rules are. By default, in the client's lists of servers and its settings. */
  files?(system: System): string[];
  rulesIn(document: JsonObject): ToolRule[];
}

const EFFECTS = new Map<Json | undefined, ToolRule["effect"]>([
  ["deny", "deny"],
  [false, "deny"],
  ["allow", "allow"],
  [true, "allow"],
]);

const ruleOf = (pattern: string, effect?: Json): ToolRule => ({ pattern, effect: EFFECTS.get(effect) ?? "other" });
const conditional = (rule: ToolRule): ToolRule => (rule.effect === "deny" ? ruleOf(rule.pattern) : rule);
const textsAt = (root: Json, ...path: string[]) => stringsIn(valueAt(root, path) ?? []);
const entriesAt = (root: Json, ...path: string[]) => Object.entries(objectAt(root, path));

/** `mcp__hub` stands for all of a server's tools, and `mcp__hub__query(…)` for some calls. */
function permission(written: string, effect?: Json): ToolRule {
  const name = written.replace(/\(.*/s, "");
  return ruleOf(/^mcp__(?!.*__|.*\*)/.test(name) ? `${name}__*` : name, name === written ? effect : undefined);
}

const claudeCode: Dialect = {
  prefix: (server) => `mcp__${portable(server)}__`,
  rulesIn: (document) => [
    ...textsAt(document, "permissions", "deny").map((it) => permission(it, "deny")),
    ...textsAt(document, "permissions", "ask").map((it) => permission(it)),
    // A hook that runs before a tool can deny it. Its matcher is a regular expression.
    ...listAt(document, ["hooks", "PreToolUse"])
      .flatMap((it) => textsAt(it, "matcher")[0]?.match(/mcp__[\w-]+/g) ?? [])
      .map((start) => ruleOf(`${start}*`)),
  ],
};

const cursor: Dialect = {
  prefix: (server) => `${server}:`,
  files: ({ home, cwd }) => [join(home, ".cursor", "cli-config.json"), join(cwd, ".cursor", "cli.json")],
  rulesIn: (document) =>
    textsAt(document, "permissions", "deny")
      .flatMap((it) => /^Mcp\((.+)\)$/.exec(it)?.[1] ?? [])
      .map((it) => ruleOf(it.includes(":") ? it : `${it}:*`, "deny")),
};

const vscode: Dialect = {
  prefix: (server) => `${server}/`,
  rulesIn: (document) =>
    entriesAt(document, "chat.tools.eligibleForAutoApproval").flatMap(([name, isEligible]) =>
      isEligible ? [] : ruleOf(name),
    ),
};

/** Older versions of Gemini CLI call a tool `server__tool`. */
const geminiName = (name: string) => name.replace(/^(?!mcp_)(.+?)__/, "mcp_$1_");

function geminiPolicy(rule: Json): ToolRule[] {
  const [server] = textsAt(rule, "mcpName");
  const tools = textsAt(rule, "toolName");
  const isPlain =
    isObject(rule) && Object.keys(rule).every((it) => /^(\w+Name|decision|priority|deny_?[mM]essage)$/.test(it));
  return (tools.length > 0 ? tools : ["*"])
    .map((tool) =>
      ruleOf(server === undefined ? geminiName(tool) : `mcp_${server}_${tool}`, valueAt(rule, ["decision"])),
    )
    .map((it) => (isPlain ? it : conditional(it)));
}

const gemini: Dialect = {
  prefix: (server) => `mcp_${server}_`,
  files(system) {
    const { user, project } = locate(system).gemini;
    const policies = (folder: string) =>
      namesIn(folder).flatMap((it) => (it.endsWith(".toml") ? join(folder, it) : []));
    return [...user, ...project].flatMap((file) => [file, ...policies(join(file, "..", "policies"))]);
  },
  rulesIn: (document) => [
    ...textsAt(document, "tools", "exclude").map((it) => ruleOf(geminiName(it), "deny")),
    ...listAt(document, ["rule"]).flatMap(geminiPolicy),
  ],
};

const zed: Dialect = {
  prefix: (server) => `mcp:${server}:`,
  rulesIn: (document) => [
    ...entriesAt(document, "agent", "tool_permissions", "tools").map(([name, rule]) => {
      const hasPatterns = ["always_deny", "always_confirm"].some((key) => listAt(rule, [key]).length > 0);
      return ruleOf(name, hasPatterns ? undefined : (valueAt(rule, ["default"]) ?? "allow"));
    }),
    ...entriesAt(document, "agent", "profiles")
      .flatMap(([, profile]) => entriesAt(profile, "context_servers"))
      .flatMap(([server, it]) => entriesAt(it, "tools").map(([tool, isOn]) => ruleOf(`mcp:${server}:${tool}`, isOn)))
      .map(conditional),
  ],
};

/** `tools` and `permission` are version 1's, and `permissions` version 2's. */
const openCodeRules = (holder: Json): ToolRule[] => [
  ...[...entriesAt(holder, "tools"), ...entriesAt(holder, "permission")].map(([name, it]) => ruleOf(name, it)),
  ...listAt(holder, ["permissions"]).map((it) => {
    const rule = ruleOf(textsAt(it, "action")[0] ?? "*", valueAt(it, ["effect"]));
    return (valueAt(it, ["resource"]) ?? "*") === "*" ? rule : conditional(rule);
  }),
];

const opencode: Dialect = {
  prefix: (server) => `${portable(server)}_`,
  rulesIn: (document) => [
    ...openCodeRules(document),
    ...[...entriesAt(document, "agent"), ...entriesAt(document, "agents")]
      .flatMap(([, agent]) => openCodeRules(agent))
      .map(conditional),
  ],
};

const DIALECTS: Partial<Record<ClientName, Dialect>> = {
  "claude-code": claudeCode,
  devin: claudeCode,
  cursor,
  vscode,
  gemini,
  zed,
  opencode,
};

type Found = ToolRule & { readonly file: string };

/** A list of the person's own servers serves every project, so a rule of one project holds only now and then. */
function rulesFor(site: Site, document: JsonObject, system: System, dialect: Dialect): Found[] {
  function filesIn(cwd: string): string[] {
    const { user, project, settings } = locate({ ...system, cwd })[site.client];
    return (
      dialect.files?.({ ...system, cwd }) ?? [...(dialect === claudeCode ? [] : [...user, ...project]), ...settings]
    );
  }
  const read = (file: string) => dialect.rulesIn(readDocument(file)).map((rule) => ({ ...rule, file }));
  const inForce = new Set([site.file, ...filesIn(site.folder ?? system.home)]);
  const projects = site.folder === undefined ? [system.cwd, ...Object.keys(objectAt(document, ["projects"]))] : [];
  const ofProjects = [...new Set(projects.flatMap(filesIn))].filter((file) => !inForce.has(file));
  return [...[...inForce].flatMap(read), ...ofProjects.flatMap(read).map((it) => ({ ...it, ...conditional(it) }))];
}

/** Gives what becomes of a server, by its name. A rule that the proxy cannot keep leaves the server with the client. */
export function toolRules(site: Site, document: JsonObject, system: System): (server: string) => Rule {
  const dialect = DIALECTS[site.client];
  if (!dialect) return () => ({});
  const all = rulesFor(site, document, system, dialect);
  const startOf = (pattern: string) => pattern.replace(/[*?].*/s, "");
  /** It holds for the proxy's tools as for any other server's. */
  const isUniversal = ({ pattern }: Found) => {
    const start = pattern.replace(/[*_:]*\*$/, "");
    return pattern.endsWith("*") && dialect.prefix("").startsWith(start) && !/[*?]/.test(start);
  };

  return (server) => {
    if (server === ENTRY) return {};
    const prefix = dialect.prefix(server);
    const mayMatch = ({ pattern }: Found) =>
      pattern.startsWith(prefix) || (/[*?]/.test(pattern) && prefix.startsWith(startOf(pattern)));
    const own = all.filter((it) => mayMatch(it) && !isUniversal(it));
    const limits = own.filter(({ effect }) => effect !== "allow");
    const toolOf = ({ pattern }: Found) => (pattern.startsWith(prefix) ? pattern.slice(prefix.length) : "?");
    const denials = limits.filter(({ effect }) => effect === "deny");
    const isOff = denials.some((it) => toolOf(it) === "*" || it.pattern === `${prefix.slice(0, -1)}*`);
    // An exception to a denial may outrank it.
    const isShut = isOff || all.some((it) => isUniversal(it) && it.effect === "deny");
    const exception = own.find((it) => it.effect === "allow" && isShut);
    const excludeTools = denials.map(toolOf).filter((tool) => !/[*?]/.test(tool));
    const unkept = exception ?? (isOff ? undefined : limits.find((it) => !excludeTools.includes(toolOf(it))));
    if (!unkept) return { isOff, excludeTools };
    const cure = "to move the server, remove the rule or make it deny single tools in every project";
    return { stays: `your rule for ${unkept.pattern} in ${unkept.file} would stop applying; ${cure}` };
  };
}
