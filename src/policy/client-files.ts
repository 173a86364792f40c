import { readdirSync } from "node:fs";
import { homedir } from "node:os";
import { posix, win32 } from "node:path";

export const CLIENT_NAMES = [
  "claude-desktop",
  "claude-code",
  "cursor",
  "vscode",
  "windsurf",
  "codex",
  "gemini",
  "zed",
  "copilot",
  "devin",
  "opencode",
] as const;
export type ClientName = (typeof CLIENT_NAMES)[number];

/** The name of the proxy's entry in a client's list of servers. */
export const ENTRY = "sheepfold";

/** What decides where a client keeps its files. */
export interface System {
  readonly platform: NodeJS.Platform;
  readonly home: string;
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
}

export const thisSystem = (): System => ({
  platform: process.platform,
  home: homedir(),
  cwd: process.cwd(),
  env: process.env,
});

export interface Locations {
  /** The files that list the person's own servers. The first is the usual one. */
  readonly user: readonly string[];
  /** The files that list the servers of the project in the working folder. */
  readonly project: readonly string[];
  /** Other files that can switch the proxy or its hooks off. The first is the person's own. */
  readonly settings: readonly string[];
}

/** The names in a folder, if it can be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}

/** Where desktop programs keep their settings. */
export function appsFolder({ platform, home, env }: System): string {
  if (platform === "win32") return env["APPDATA"] || win32.join(home, "AppData", "Roaming");
  if (platform === "darwin") return posix.join(home, "Library/Application Support");
  return env["XDG_CONFIG_HOME"] || posix.join(home, ".config");
}

export function locate(system: System, list = namesIn): Record<ClientName, Locations> {
  const { platform, home, cwd, env } = system;
  const join = (...parts: string[]) => (platform === "win32" ? win32 : posix).join(...parts);
  const apps = appsFolder(system);
  const local = env["LOCALAPPDATA"] || join(home, "AppData", "Local");
  const packaged = (parent: string, inside: string) =>
    list(join(local, parent))
      .filter((name) => /^(Anthropic\w*\.)?Claude\w*_/i.test(name))
      .map((name) => join(local, parent, name, inside));
  // Packaged builds of Claude Desktop, such as the Microsoft Store's, each have a folder of their own.
  const stores =
    platform === "win32" ? [packaged("Packages", "LocalCache/Roaming/Claude"), packaged("Claude-Data", "")] : [];
  const desktop = [join(apps, "Claude"), ...stores.flat()];
  const claude = env["CLAUDE_CONFIG_DIR"];
  const editors = ["Code", "Code - Insiders", "VSCodium"].map((name) => join(apps, name, "User"));
  const profiles = (user: string) => list(join(user, "profiles")).map((id) => join(user, "profiles", id));
  const code = [...editors, ...editors.flatMap(profiles)];
  const dotConfig = platform === "darwin" ? join(home, ".config") : apps;
  const zed = join(dotConfig, platform === "win32" ? "Zed" : "zed");
  const gemini = join(env["GEMINI_CLI_HOME"] || home, ".gemini");
  const copilot = env["COPILOT_HOME"] || join(home, ".copilot");
  const devin = join(dotConfig, "devin");
  const opencode = join(env["XDG_CONFIG_HOME"] || join(home, ".config"), "opencode");
  const at = (user: string[], project: string[] = [], settings: string[] = []): Locations => ({
    user,
    project: project.map((file) => join(cwd, file)).filter((file) => !user.includes(file)),
    settings,
  });
  return {
    "claude-desktop": at(desktop.map((folder) => join(folder, "claude_desktop_config.json"))),
    "claude-code": at(
      [join(claude || home, ".claude.json")],
      [".mcp.json"],
      [claude || join(home, ".claude"), join(cwd, ".claude")].flatMap((folder) => [
        join(folder, "settings.json"),
        join(folder, "settings.local.json"),
      ]),
    ),
    cursor: at([join(home, ".cursor", "mcp.json")], [".cursor/mcp.json"], [join(home, ".cursor", "hooks.json")]),
    vscode: at(
      code.map((folder) => join(folder, "mcp.json")),
      [".vscode/mcp.json"],
      [...code, join(cwd, ".vscode")].map((folder) => join(folder, "settings.json")),
    ),
    windsurf: at([join(home, ".codeium", "windsurf", "mcp_config.json")]),
    codex: at([join(env["CODEX_HOME"] || join(home, ".codex"), "config.toml")], [".codex/config.toml"]),
    gemini: at(
      [join(gemini, "settings.json")],
      [".gemini/settings.json"],
      [join(gemini, "mcp-server-enablement.json")],
    ),
    zed: at([join(zed, "settings.json")], [".zed/settings.json"]),
    copilot: at(
      [join(copilot, "mcp-config.json")],
      [".github/mcp.json"],
      [join(copilot, "settings.json"), join(copilot, "config.json")],
    ),
    devin: at(
      [join(devin, "mcp_config.json")],
      [".devin/mcp_config.json", ".devin/mcp_config.local.json"],
      [join(devin, "config.json"), join(cwd, ".devin", "config.json"), join(cwd, ".devin", "config.local.json")],
    ),
    opencode: at(
      ["opencode.json", "opencode.jsonc", "config.json"]
        .map((name) => join(opencode, name))
        .concat(env["OPENCODE_CONFIG"] || []),
      ["opencode.json", "opencode.jsonc", ".opencode/opencode.json", ".opencode/opencode.jsonc"],
    ),
  };
}

/** Every file, whether or not it exists, through which a known client could be given a server or lose the proxy. */
export const clientConfigFiles = (system = thisSystem()): string[] =>
  Object.values(locate(system)).flatMap(({ user, project, settings }) => [...user, ...project, ...settings]);

/** The same files in any project, as globs over paths with forward slashes. */
export const PROJECT_CONFIG_GLOBS = [
  "**/.mcp.json",
  "**/.claude/settings{,.local}.json",
  "**/.{cursor,vscode,github}/mcp.json",
  "**/.devin/{mcp_,}config{,.local}.json",
  "**/.codex/config.toml",
  "**/opencode.json{,c}",
  "**/.{gemini,zed}/settings.json",
];
