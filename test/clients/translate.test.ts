import { expect, test } from "vitest";
import { proxyEntry } from "../../src/setup/entry.ts";
import { matchPack } from "../../src/setup/init/match-pack.ts";
import { translate } from "../../src/setup/init/translate.ts";
import { serverSchema } from "../../src/policy/server-schema.ts";

const inheritEnv = true;
const packs = new Map([
  ["files", { matches: ["@scope/server-files", "mcp/files"] }],
  ["git", { matches: ["mcp-server-git"] }],
  ["hub", { matches: ["https://api.hub.example/mcp/", "ghcr.io/hub/server"] }],
]);

test.each([
  ["npx -y @scope/server-files@1.2 /data", "files"],
  ["cmd /c npx --package=@scope/server-files run", "files"],
  ["node C:\\lib\\node_modules\\@scope\\server-files\\dist\\index.js", "files"],
  ["docker run -i --rm mcp/files:latest", "files"],
  ["docker run ghcr.io/hub/server@sha256:ab", "hub"],
  ["uvx mcp-server-git==1.0 --repository .", "git"],
  ["python -m mcp_server_git", "git"],
  ["/opt/bin/mcp-server-git.exe", "git"],
  ["npx mcp-remote https://api.hub.example/mcp", "hub"],
  ["https://api.hub.example/mcp/x/issues?a=1", "hub"],
  ["https://api.hub.example/mcp-other", undefined],
  ["https://api.hub.example.evil.example/mcp/", undefined],
  ["npx @scope/server-files-plus", undefined],
  ["npx @other/mcp-server-git", undefined],
  ["npx other /home/me/mcp-server-git", undefined],
])("%s gets the pack %s", (line, pack) => expect(matchPack(line.split(" "), packs)).toBe(pack));

test.each([
  [
    "windsurf",
    { serverUrl: "https://a.example", disabledTools: ["x"] },
    { url: "https://a.example", excludeTools: ["x"] },
  ],
  ["gemini", { httpUrl: "https://a.example", includeTools: [] }, { type: "http", url: "https://a.example", tools: [] }],
  ["cursor", { type: "streamableHttp", url: "https://a.example" }, { type: "http", url: "https://a.example" }],
  [
    "cursor",
    { command: "c", args: [80], env: { A: 1, B: null } },
    { command: "c", args: ["80"], env: { A: "1" }, inheritEnv },
  ],
  ["zed", { source: "custom", command: "c", enabled: false, env: null }, { command: "c", disabled: true, inheritEnv }],
  [
    "codex",
    { command: "c", env_vars: ["A", { name: "B" }], startup_timeout_ms: 500, tool_timeout_sec: "900" },
    { command: "c", inheritEnv: expect.arrayContaining(["A", "B", "LANG"]), startSeconds: 0.5, callSeconds: 900 },
  ],
  [
    "codex",
    { url: "https://a.example", bearer_token_env_var: "T", env_http_headers: { X: "Y" } },
    { url: "https://a.example", headers: { Authorization: "Bearer ${T}", X: "${Y:-}" } },
  ],
  ["vscode", { type: "http", url: "https://a.example" }, { url: "https://a.example" }],
  ["gemini", { command: "c", args: ["$A/${B}"] }, { command: "c", args: ["${A}/${B}"], inheritEnv }],
  [
    "gemini",
    { url: "https://a.example", timeout: 900_000, includeTools: ["a(b)"] },
    { url: "https://a.example", startSeconds: 120, callSeconds: 900, tools: ["a"] },
  ],
  ["copilot", { command: "c", tools: "*" }, { command: "c", inheritEnv }],
  ["copilot", { type: "local", command: "c", tools: ["*"] }, { command: "c", inheritEnv }],
  [
    "copilot",
    { type: "sse", url: "https://a.example", tools: [] },
    { type: "sse", url: "https://a.example", tools: [] },
  ],
  ["zed", { url: "https://a.example", timeout: 1e9 }, { url: "https://a.example", callSeconds: 86_400 }],
  [
    "cursor",
    { command: 'C:\\bin\\uvx mcp-server-git -r "C:\\My Code"' },
    { command: "C:\\bin\\uvx", args: ["mcp-server-git", "-r", "C:\\My Code"], inheritEnv, pack: "git" },
  ],
])("%s's spelling %j is carried over", (client, entry, expected) => {
  const { server } = translate(entry, client, packs);
  expect(server).toEqual(expected);
  expect(serverSchema.safeParse(server).error).toBeUndefined();
});

test.each([
  [{ command: "c", sandboxEnabled: true }, /sandbox/],
  [{ source: "extension", settings: { key: "k" } }, /extension/],
  [{ type: "ws", url: "wss://a.example" }, /transport/],
  [{ url: "unix:///tmp/s.sock" }, /not HTTP/],
  [{ url: "${HOST}/mcp" }, /not HTTP/],
  [{ command: "c", remote: true }, /another machine/],
  [{ command: "c", env_vars: [{ name: "A", source: "remote" }] }, /"env_vars"/],
  [{ url: "https://a.example", oauthClientId: "id" }, /OAuth/],
  [{ command: "c", args: "a b" }, /"args"/],
])("%j stays with the client", (entry, why) => expect(translate(entry, "vscode", packs).stays).toMatch(why));

test.each([
  ["codex", { tool_timeout_sec: 900, startup_timeout_sec: 100 }, { tool_timeout_sec: 900, startup_timeout_sec: 110 }],
  ["gemini", { timeout: 5000 }, { timeout: 600_000 }],
  ["copilot", { timeout: 700_000 }, { timeout: 700_000, tools: ["*"] }],
  ["zed", { timeout: 400 }, { timeout: 400 }],
])("%s waits for the proxy as long as for a server with %j", (client, times, expected) => {
  const { server } = translate({ command: "c", ...times }, client, packs);
  expect(proxyEntry({ client, path: [] }, { node: "n", script: "s" }, "c.json", {}, undefined, [server])).toMatchObject(
    expected,
  );
});
