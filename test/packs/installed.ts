// The published servers that are not dev dependencies, each at the version that its pack names.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { delimiter, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { promisify } from "node:util";
import lockfile from "proper-lockfile";
import { onTestFinished } from "vitest";
import { shippedPacks } from "./shipped.ts";

const PACKS = shippedPacks();
const pinned = (names, mark) => names.map((name) => PACKS[name].server + mark + PACKS[name].version);

/** Installs packs' servers once into a folder, and gives a function that makes an entry of `mcpServers`. */
export async function installer(name, { npm = [], pypi = [], also = [], alsoNpm = [] }) {
  const folder = resolve(".cache", name);
  const run = (command, ...args) => promisify(execFile)(command, args, { cwd: folder });
  mkdirSync(folder, { recursive: true });
  const release = await lockfile.lock(folder, { stale: 900_000, retries: { retries: 900, maxTimeout: 1000 } });
  try {
    const [stamp, wanted] = [
      join(folder, "versions"),
      [...pinned([...pypi, ...npm], " "), ...also, ...alsoNpm].join("\n"),
    ];
    if (!existsSync(stamp) || readFileSync(stamp, "utf8") !== wanted) {
      const packages = [...pinned(npm, "@"), ...alsoNpm];
      if (packages.length > 0)
        await run("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", ...packages);
      await run("python3", "-m", "venv", "py");
      await run(join(folder, "py/bin/pip"), "install", "-q", "--no-compile", ...pinned(pypi, "=="), ...also);
      writeFileSync(stamp, wanted);
    }
  } finally {
    await release();
  }
  return (pack, args = [], env = {}) => {
    const { server } = PACKS[pack];
    if (pypi.includes(pack)) return { command: join(folder, "py/bin", server), args, env, pack };
    const { bin } = JSON.parse(readFileSync(join(folder, "node_modules", server, "package.json"), "utf8"));
    const program = join(folder, "node_modules", server, Object.values(bin)[0]);
    return { command: process.execPath, args: [program, ...args], env, pack };
  };
}

export const installed = await installer("servers", {
  pypi: ["git", "fetch", "time"],
  npm: ["gmail", "google-calendar", "slack", "notion", "postgres", "brave-search", "playwright"],
});

/** These two need version 1 of the Python SDK. */
export const stores = () => installer("stores", { pypi: ["sqlite", "qdrant"], also: ["mcp<2"] });

const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
export const chromium = process.env.CHROMIUM ?? onPath.find(existsSync);

export function browser(place) {
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const args = ["--headless", "--isolated", "--executable-path", chromium, "--output-dir", place.path("pages")];
  return { ...installed("playwright", [...args, ...sandbox]), cwd: place.path() };
}

/** A repository with one commit. */
export function repository(place, name, readme) {
  place.write(`${name}/README.md`, readme);
  const git = (...args) => execFileSync("git", args, { cwd: place.path(name), env: place.env, encoding: "utf8" });
  git("init", "-qb", "main");
  git("config", "user.name", "Sam");
  git("config", "user.email", "sam@acme.example");
  git("add", ".");
  git("commit", "-qm", "Start");
  return git;
}

/** A site on loopback that notes each request. A page is text, HTML, or data to send as JSON with its `status`. */
export async function site(pages) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push(`${request.method} ${request.url} ${await text(request)}`.trim());
    const page = pages[request.url.split("?")[0]];
    if (page === undefined) return response.writeHead(404).end();
    const type = typeof page === "object" ? "application/json" : page.startsWith("<") ? "text/html" : "text/plain";
    response.writeHead(Number(page.status) || 200, { "content-type": type });
    return response.end(typeof page === "object" ? JSON.stringify(page) : page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** Sends every request that a server makes, by `fetch` or `node:https`, to a site of ours instead. */
export function redirected(entry, { url }) {
  const code = `import http from "node:http"; import https from "node:https";
    const real = fetch;
    globalThis.fetch = (to, how) => real("${url}" + new URL(to).pathname, how);
    https.request = (to, ...rest) => {
      const { method, headers } = rest.find((it) => typeof it === "object") ?? to;
      const path = to.pathname ?? to.path ?? new URL(to).pathname;
      return http.request("${url}" + path, { method, headers }, rest.find((it) => typeof it === "function"));
    };`;
  return { ...entry, args: ["--import", `data:text/javascript,${encodeURIComponent(code)}`, ...entry.args] };
}

export function googleKeys(place) {
  const installedApp = { client_id: "none", client_secret: "none", redirect_uris: ["http://localhost"] };
  return place.write("keys.json", JSON.stringify({ installed: installedApp }));
}

export const slack = () => installed("slack", [], { SLACK_BOT_TOKEN: "none", SLACK_TEAM_ID: "T0" });
export const brave = () => installed("brave-search", [], { BRAVE_API_KEY: "none" });

/** By pack, an entry of `mcpServers` that is good for listing its tools. */
export const SERVERS = {
  git: () => installed("git"),
  fetch: () => installed("fetch"),
  time: () => installed("time"),
  slack,
  "brave-search": brave,
  playwright: browser,
  notion: () => installed("notion"),
  postgres: (place) => installed("postgres", [`postgresql:///none?host=${place.path()}`]),
  gmail: (place) => installed("gmail", [], { GMAIL_OAUTH_PATH: googleKeys(place) }),
  "google-calendar": (place) => installed("google-calendar", [], { GOOGLE_OAUTH_CREDENTIALS: googleKeys(place) }),
};
