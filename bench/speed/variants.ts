// Builds of the program in which the SDK takes its place back. See src/mcp/README.md.
import { mkdtempSync, symlinkSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { bundle } from "../../scripts/build.mjs";

const SWAPS = [
  {
    name: "the line transport",
    filter: /src.mcp.downstream.stdio\.ts$/,
    contents: `import { StdioServerTransport } from "@modelcontextprotocol/server/stdio";
      import { attach } from "./attach.ts";
      export const serveStdio = (proxy) => attach(proxy, new StdioServerTransport()).closed;`,
  },
  {
    name: "the peer",
    filter: /src.mcp.upstream.stdio\.ts$/,
    contents: 'export * from "../../../bench/speed/sdk-connection.mjs";',
  },
];

/** An esbuild plugin that puts `contents` in place of a module, and fails the build if there is no such module. */
const swap = ({ name, filter, contents }) => ({
  name,
  setup(build) {
    let isFound = false;
    build.onLoad({ filter }, () => ((isFound = true), { contents }));
    build.onEnd(() => (isFound ? undefined : { errors: [{ text: `No module matches ${filter}.` }] }));
  },
});

export const STAND_INS = SWAPS.map(({ name }) => name);

/** Builds the program without the named stand-ins, in a new folder under `parent`. */
export async function buildWithout(names, parent) {
  const unknown = names.find((name) => !STAND_INS.includes(name));
  if (unknown) throw new Error(`There is no stand-in "${unknown}".`);
  const folder = mkdtempSync(join(parent, "build-"));
  for (const name of ["labels", "node_modules"]) symlinkSync(resolve(name), join(folder, name), "junction");
  await bundle({
    outdir: relative(".", join(folder, "dist")),
    plugins: SWAPS.filter(({ name }) => names.includes(name)).map(swap),
  });
  return resolve(folder, "dist/sheepfold.js");
}
