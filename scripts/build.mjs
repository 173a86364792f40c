// Bundles the program: one file loads several times faster than the thousands that it is made from.
import { build, transform } from "esbuild";
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { fingerprintOf, isStamped, stamp } from "./build-stamp.mjs";
import { bundledPackages, licencesOf, sbomOf } from "./bundled-packages.mjs";

/** These find native code, workers or helper programs beside their own files, so they are installed, not bundled. */
export const EXTERNAL = ["lmdb", "open"];

/** All that dist/ is made from. */
const SOURCES = ["src", "servers", "scripts", "package.json", "package-lock.json", "tsconfig.json"];

const root = fileURLToPath(new URL("..", import.meta.url));
const filesIn = (folder, ending) =>
  existsSync(root + folder) ? readdirSync(root + folder).filter((name) => name.endsWith(ending)) : [];
const entries = (folder, outFolder, ending) =>
  filesIn(folder, ending).map((name) => ({ in: `${folder}/${name}`, out: outFolder + name.slice(0, -ending.length) }));

/** `import text from "./page.ts?browser"` gives that entry, bundled for a browser, as a string. Its files go into `inputs`. */
const browserBundles = (inputs) => ({
  name: "browser-bundles",
  setup(outer) {
    outer.onLoad({ filter: /\.(ts|css)$/ }, async ({ path, suffix }) => {
      if (suffix !== "?browser") return undefined;
      const options = { absWorkingDir: root, bundle: true, minify: true, write: false, format: "esm", metafile: true };
      const inner = await build({ entryPoints: [path], ...options });
      Object.assign(inputs, inner.metafile.inputs);
      return { contents: inner.outputFiles[0].text, loader: "text" };
    });
  },
});

/**
 * The model providers' libraries use all of zod, with its translations. They get a copy of their own, which is loaded
 * with them, so that a start loads only the part that the proxy uses.
 */
const zodForProviders = {
  name: "zod-for-providers",
  setup(outer) {
    outer.onResolve({ filter: /^zod|^\./ }, async ({ path, importer, resolveDir, kind, pluginData }) => {
      const isFromProvider = path.startsWith("zod") && /node_modules.(ai|@ai-sdk)\W/.test(importer);
      if (!isFromProvider && pluginData !== "copy") return undefined;
      return { ...(await outer.resolve(path, { resolveDir, kind })), suffix: "?copy" };
    });
    outer.onLoad({ filter: /node_modules.zod\W/ }, ({ path, suffix }) =>
      suffix === "?copy" ? { contents: readFileSync(path), pluginData: "copy" } : undefined,
    );
  },
};

const isLibrary = ({ inputs }) => Object.keys(inputs).every((input) => input.includes("node_modules/"));

/** Shortens the names in files that hold only libraries. The program's own stay, so that a fault's trace can be read. */
async function shortenLibraries({ outputs }) {
  const files = Object.keys(outputs).filter((file) => isLibrary(outputs[file]));
  const shorten = async (file) => {
    const { code } = await transform(readFileSync(file, "utf8"), { minify: true, format: "esm", target: "node20" });
    writeFileSync(file, code);
  };
  await Promise.all(files.map((file) => shorten(root + file)));
}

/**
 * `outdir` must be directly inside the package, beside labels/. `plugins` let a measurement replace a module.
 * Only dist/ is finished for shipping.
 * @param {{ outdir?: string, plugins?: import("esbuild").Plugin[] }} options
 */
export async function bundle({ outdir = "dist", plugins = [] } = {}) {
  rmSync(root + outdir, { recursive: true, force: true });
  const sources = fingerprintOf(root, SOURCES);
  const pageInputs = {};
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: [...entries("src", "", ".entry.ts"), ...entries("servers", "servers/", ".ts")],
    outdir,
    bundle: true,
    splitting: true,
    format: "esm",
    platform: "node",
    target: "node20",
    mainFields: ["module", "main"],
    minifyWhitespace: true,
    minifySyntax: true,
    // The Redis client asks for xxhash only for a command that the store does not use.
    external: [...EXTERNAL, "@node-rs/xxhash"],
    metafile: true,
    // CommonJS packages expect these names.
    define: { __filename: "import.meta.filename", __dirname: "import.meta.dirname" },
    banner: {
      js: 'import{createRequire as __require_from}from"node:module";const require=__require_from(import.meta.url);',
    },
    plugins: [...plugins, browserBundles(pageInputs), zodForProviders],
    logLevel: "warning",
  });
  if (outdir !== "dist") return;
  await shortenLibraries(metafile);
  cpSync(`${root}src/library/api.ts`, `${root}${outdir}/library.d.ts`);
  const packages = bundledPackages(root, Object.keys({ ...metafile.inputs, ...pageInputs }));
  writeFileSync(`${root}${outdir}/THIRD-PARTY-LICENCES.txt`, licencesOf(packages));
  writeFileSync(`${root}${outdir}/sbom.cdx.json`, `${JSON.stringify(sbomOf(root, packages), null, 2)}\n`);
  stamp(root, sources);
}

/** Whether dist/ is a finished build of the sources as they are now. */
export const isBuilt = () => isStamped(root, fingerprintOf(root, SOURCES));

if (process.argv[1] === fileURLToPath(import.meta.url)) await bundle();
