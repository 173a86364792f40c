import type { JsonObject } from "../core/json/json.ts";
import type { ClientName } from "../policy/client-files.ts";

export interface Client {
  readonly title: string;
  /** The key that holds the servers. */
  readonly key: string;
  /** The references that the client expands. Where its source is closed, all that it may: it gets to decide. */
  readonly expands?: RegExp;
  /** How to have the client fill in a variable. Without this, the proxy reads its own environment. */
  readonly reference?: (name: string) => string;
  /** What a server gets of the environment that the client gives the proxy, beyond the usual few variables. */
  readonly inheritEnv?: true | readonly string[];
  /** Where it takes a leading `~` for the home folder. */
  readonly tilde?: readonly ("command" | "args" | "cwd")[];
  /** Keys of other clients that it does not read. */
  readonly ignores?: readonly string[];
  /** The key for a call's time-out, its units in a second, and the least seconds to give the proxy's entry. */
  readonly timeout?: { readonly key: string; readonly perSecond: number; readonly least?: number };
  /** What the proxy's entry needs beside its command. */
  readonly entry?: JsonObject;
  /** The client's own tools, which no MCP proxy sees. */
  readonly builtIn: string;
  /** For a client that has hooks, why they are not used. */
  readonly whyNoHooks?: string;
  /** For a client that names its chats, why they share a context all the same. */
  readonly whyShared?: string;
}

const envColon = (name: string) => `\${env:${name}}`;
const braced = (name: string) => `\${${name}}`;
const ANY_BRACES = /\$\{[^{}]*\}/g;
const AS_IN_A_SHELL = /\$[A-Za-z_]\w*|\$\{[A-Za-z_]\w*(?::-[^}]*)?\}/g;
const EDITOR_VARIABLES =
  /\$\{(?:(?:env|input|config|command|workspaceFolder):[^}]*|workspace(?:Folder|FolderBasename|Root)|userHome|pathSeparator|cwd|execPath|\/)\}/g;

/** Codex lists what it passes on. The proxy's entry also gets every server's `env_vars`, so "all" would be too much. */
const CODEX_VARIABLES = `LANG LC_ALL TZ TMPDIR TMP USERDOMAIN __CF_USER_TEXT_ENCODING SSL_CERT_FILE NODE_EXTRA_CA_CERTS
  REQUESTS_CA_BUNDLE CURL_CA_BUNDLE GIT_SSL_CAINFO PIP_CERT NPM_CONFIG_CAFILE npm_config_cafile CARGO_HTTP_CAINFO
  BUNDLE_SSL_CA_CERT CODEX_CA_CERTIFICATE`.split(/\s+/);

export const CLIENTS: Readonly<Record<ClientName, Client>> = {
  "claude-desktop": {
    title: "Claude Desktop",
    key: "mcpServers",
    builtIn: "web search, code execution, connectors and extensions",
  },
  "claude-code": {
    title: "Claude Code",
    key: "mcpServers",
    expands: /\$\{[A-Za-z_]\w*(?::-[^}]*)?\}/g,
    inheritEnv: true,
    ignores: ["cwd", "envFile"],
    timeout: { key: "timeout", perSecond: 1000 },
    entry: { type: "stdio" },
    builtIn: "shell, file and web tools",
  },
  cursor: {
    title: "Cursor",
    key: "mcpServers",
    expands: ANY_BRACES,
    reference: envColon,
    inheritEnv: true,
    tilde: ["command", "args", "cwd"],
    builtIn: "terminal, file, browser and web search tools",
    whyNoHooks: "Its hooks cannot hide what those return.",
  },
  vscode: {
    title: "VS Code",
    key: "servers",
    expands: EDITOR_VARIABLES,
    reference: envColon,
    inheritEnv: true,
    tilde: ["command", "args", "cwd"],
    entry: { type: "stdio" },
    builtIn: "terminal, file and fetch tools, and the tools of extensions",
    whyShared: "since a fork gets a fresh id that does not name its parent",
  },
  windsurf: {
    title: "Windsurf",
    key: "mcpServers",
    expands: ANY_BRACES,
    inheritEnv: true,
    reference: envColon,
    builtIn: "terminal, file and web tools",
  },
  codex: {
    title: "Codex",
    key: "mcp_servers",
    inheritEnv: CODEX_VARIABLES,
    timeout: { key: "tool_timeout_sec", perSecond: 1, least: 300 },
    // The proxy starts every server before it lists tools, and holds a call while the person decides.
    entry: { startup_timeout_sec: 60, tool_timeout_sec: 300 },
    builtIn: "shell, patch and web search tools",
    whyNoHooks: "Its hooks cannot ask you, and do not see its web search.",
  },
  gemini: {
    title: "Gemini CLI",
    key: "mcpServers",
    expands: AS_IN_A_SHELL,
    reference: braced,
    inheritEnv: true,
    timeout: { key: "timeout", perSecond: 1000, least: 600 },
    builtIn: "shell, file, web fetch and search tools",
    whyNoHooks: "A hook of its own that is killed or times out lets the call run.",
  },
  zed: {
    title: "Zed",
    key: "context_servers",
    inheritEnv: true,
    timeout: { key: "timeout", perSecond: 1, least: 300 },
    builtIn: "terminal, file, fetch and web search tools",
  },
  copilot: {
    title: "Copilot CLI",
    key: "mcpServers",
    expands: AS_IN_A_SHELL,
    reference: braced,
    inheritEnv: true,
    tilde: ["cwd"],
    timeout: { key: "timeout", perSecond: 1000, least: 300 },
    entry: { type: "stdio", tools: ["*"] },
    builtIn: "shell, file and web tools, and its own GitHub server",
  },
  devin: {
    title: "Devin",
    key: "mcpServers",
    expands: ANY_BRACES,
    reference: envColon,
    inheritEnv: true,
    builtIn: "terminal, file and web tools",
  },
  opencode: {
    title: "OpenCode",
    key: "mcp",
    expands: /\{(?:env|file):[^}]+\}/g,
    reference: (name) => `{env:${name}}`,
    inheritEnv: true,
    timeout: { key: "timeout", perSecond: 1000 },
    entry: { type: "local" },
    builtIn: "shell, file, web fetch and search tools",
  },
};
