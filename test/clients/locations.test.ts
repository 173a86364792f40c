import { expect, test } from "vitest";
import { locate } from "../../src/policy/client-files.ts";

const usual = (platform, home, env = {}) =>
  Object.values(locate({ platform, home, cwd: home, env })).map(({ user }) => user[0]);

test("macOS", () => {
  expect(usual("darwin", "/Users/u", { XDG_CONFIG_HOME: "/set" })).toEqual([
    "/Users/u/Library/Application Support/Claude/claude_desktop_config.json",
    "/Users/u/.claude.json",
    "/Users/u/.cursor/mcp.json",
    "/Users/u/Library/Application Support/Code/User/mcp.json",
    "/Users/u/.codeium/windsurf/mcp_config.json",
    "/Users/u/.codex/config.toml",
    "/Users/u/.gemini/settings.json",
    "/Users/u/.config/zed/settings.json",
    "/Users/u/.copilot/mcp-config.json",
    "/Users/u/.config/devin/mcp_config.json",
    "/set/opencode/opencode.json",
  ]);
});

test("Windows", () => {
  expect(usual("win32", "C:\\Users\\u", { APPDATA: "D:\\Roaming" })).toEqual([
    "D:\\Roaming\\Claude\\claude_desktop_config.json",
    "C:\\Users\\u\\.claude.json",
    "C:\\Users\\u\\.cursor\\mcp.json",
    "D:\\Roaming\\Code\\User\\mcp.json",
    "C:\\Users\\u\\.codeium\\windsurf\\mcp_config.json",
    "C:\\Users\\u\\.codex\\config.toml",
    "C:\\Users\\u\\.gemini\\settings.json",
    "D:\\Roaming\\Zed\\settings.json",
    "C:\\Users\\u\\.copilot\\mcp-config.json",
    "D:\\Roaming\\devin\\mcp_config.json",
    "C:\\Users\\u\\.config\\opencode\\opencode.json",
  ]);
});

test("Linux, with the folders moved by variables", () => {
  const env = {
    XDG_CONFIG_HOME: "/x",
    CLAUDE_CONFIG_DIR: "/c",
    CODEX_HOME: "/o",
    GEMINI_CLI_HOME: "/g",
    COPILOT_HOME: "/p",
  };
  expect(usual("linux", "/home/u", env)).toEqual([
    "/x/Claude/claude_desktop_config.json",
    "/c/.claude.json",
    "/home/u/.cursor/mcp.json",
    "/x/Code/User/mcp.json",
    "/home/u/.codeium/windsurf/mcp_config.json",
    "/o/config.toml",
    "/g/.gemini/settings.json",
    "/x/zed/settings.json",
    "/p/mcp-config.json",
    "/x/devin/mcp_config.json",
    "/x/opencode/opencode.json",
  ]);
});

test("in the home folder, the person's own file is not also a project's", () => {
  expect(locate({ platform: "linux", home: "/home/u", cwd: "/home/u", env: {} }).cursor.project).toEqual([]);
});

test("packaged builds of Claude Desktop and VS Code's profiles are found by their folders", () => {
  const folders = {
    "L:\\Packages": ["AnthropicPBC.Claude_b2", "Claude_a1", "NotClaude_c3"],
    "L:\\Claude-Data": ["claude_a1"],
    "R:\\Code\\User\\profiles": ["-5e1"],
  };
  const system = { platform: "win32", home: "C:\\u", cwd: "C:\\u", env: { LOCALAPPDATA: "L:\\", APPDATA: "R:\\" } };
  const places = locate(system, (folder) => folders[folder] ?? []);
  expect(places["claude-desktop"].user).toEqual([
    "R:\\Claude\\claude_desktop_config.json",
    "L:\\Packages\\AnthropicPBC.Claude_b2\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json",
    "L:\\Packages\\Claude_a1\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json",
    "L:\\Claude-Data\\claude_a1\\claude_desktop_config.json",
  ]);
  expect(places.vscode.user).toContain("R:\\Code\\User\\profiles\\-5e1\\mcp.json");
});
