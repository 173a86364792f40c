import { build } from "esbuild";
import { cpSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { bundle, isBuilt } from "../../scripts/build.mjs";
import { BUNDLED, OFTEN_STARTED } from "./bundled.ts";

/** Tests start the built program, as a client does. */
export default async function setUp() {
  const root = fileURLToPath(new URL("../..", import.meta.url));
  const servers = build({
    absWorkingDir: root,
    entryPoints: OFTEN_STARTED.map((file) => ({ in: file, out: file.replace(/\.(m?js|ts)$/, "") })),
    outdir: BUNDLED,
    bundle: true,
    minify: true,
    format: "esm",
    platform: "node",
    banner: { js: 'import{createRequire as from_}from"node:module";const require=from_(import.meta.url);' },
    logLevel: "warning",
  });
  await Promise.all([isBuilt() || bundle(), servers]);
  const manifests = OFTEN_STARTED.flatMap((file) => /^(.*\/)dist\//.exec(file)?.[1].concat("package.json") ?? []);
  for (const manifest of ["package.json", ...manifests]) cpSync(root + manifest, `${root}${BUNDLED}/${manifest}`);
}
