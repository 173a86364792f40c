// Makes sheepfold.mcpb, the bundle that Claude Desktop installs. It downloads the store's binaries for each system.
import spawn from "cross-spawn";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { bundle, EXTERNAL } from "./build.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const readJson = (file) => JSON.parse(readFileSync(join(root, file), "utf8"));
const { name, version, description, engines, files } = readJson("package.json");
const { packages } = readJson("package-lock.json");

const manifest = {
  manifest_version: "0.3",
  name,
  display_name: "Sheepfold",
  version,
  description,
  author: { name: "The Sheepfold project" },
  server: {
    type: "node",
    entry_point: "dist/sheepfold.js",
    mcp_config: {
      command: "node",
      args: ["${__dirname}/dist/sheepfold.js", "serve", "--bundle", "--config=${user_config.config}"],
      env: {
        SHEEPFOLD_MODEL: "${user_config.model}",
        SHEEPFOLD_MODEL_KEY: "${user_config.model_key}",
        SHEEPFOLD_OPEN_CONSOLE: "${user_config.console}",
      },
    },
  },
  tools_generated: true,
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: engines.node } },
  user_config: {
    console: {
      type: "boolean",
      title: "Open the console",
      description:
        "Opens Sheepfold's page in your browser at each start. There you protect servers, trust folders and choose " +
        "a model. It opens by itself until your servers are protected. Put them back there before you remove this extension.",
      default: false,
    },
    model: {
      type: "string",
      title: "Model",
      description:
        "Optional. It reads hidden text: anthropic, openai or google, which get that text and need the key below, " +
        "or local, which runs here with no key if Node.js is installed. A model's name may follow a space. Leave it " +
        "empty to choose in the console, which opens when a model is first needed.",
      default: "",
    },
    model_key: {
      type: "string",
      title: "Model API key",
      description: "Optional. The key for that model. A config can also name it as SHEEPFOLD_MODEL_KEY.",
      sensitive: true,
      default: "",
    },
    config: {
      type: "file",
      title: "Config file",
      description: "Optional. A config of your own to serve, in place of the one that the console makes.",
      default: "",
    },
  },
};

function run(cwd, command, ...args) {
  const { status, stdout, stderr } = spawn.sync(command, args, { cwd, encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} ${args[0]} failed:\n${stdout}${stderr}`);
}

const output = resolve(process.argv[2] ?? `${name}.mcpb`);
const stage = mkdtempSync(join(tmpdir(), "sheepfold-mcpb-"));
try {
  await bundle();
  for (const part of files) cpSync(join(root, part), join(stage, part), { recursive: true });
  const dependencies = {
    ...Object.fromEntries(EXTERNAL.map((it) => [it, packages[`node_modules/${it}`].version])),
    ...packages["node_modules/lmdb"].optionalDependencies,
    // The SQLite driver's binaries, for a Node that has none of its own. No bundle runs on Linux for Arm.
    ...Object.fromEntries(
      Object.entries(packages[""].optionalDependencies).filter(([it]) => !it.includes("linux-arm")),
    ),
  };
  writeFileSync(join(stage, "package.json"), JSON.stringify({ name, version, type: "module", dependencies }));
  writeFileSync(join(stage, "manifest.json"), JSON.stringify(manifest, null, 2));
  // `--force` lets npm install the binaries of other systems than this one.
  run(stage, "npm", "install", "--force", "--ignore-scripts", "--no-audit", "--no-fund");
  run(root, "npx", "--no", "mcpb", "pack", stage, output);
  console.log(output);
} finally {
  rmSync(stage, { recursive: true, force: true });
}
