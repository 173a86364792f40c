import { fileURLToPath } from "node:url";

export const BUNDLED = "node_modules/.cache/bundled";

/** These servers are started hundreds of times, and start three times as fast from one file each. */
export const OFTEN_STARTED = [
  "test/support/canned-server.mjs",
  "test/server/marker-server.mjs",
  "test/packs/mocks/github.ts",
  "test/packs/mocks/gmail.ts",
  "test/packs/mocks/slack.ts",
  "node_modules/@modelcontextprotocol/server-filesystem/dist/index.js",
  "node_modules/@modelcontextprotocol/server-memory/dist/index.js",
];

/** The file to run for a server in this project or its packages. */
export function serverFile(path) {
  const file = OFTEN_STARTED.includes(path) ? `${BUNDLED}/${path.replace(/\.(mjs|ts)$/, ".js")}` : path;
  return fileURLToPath(new URL(`../../${file}`, import.meta.url));
}
