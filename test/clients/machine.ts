import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { PROGRAM } from "../support/terminal.ts";
import { locate } from "../../src/policy/client-files.ts";

/** A person's machine: a scratch home and project folder, and none of the real environment but PATH. */
export function newMachine(program = PROGRAM) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "sheepfold-machine-")));
  onTestFinished(() => rmSync(root, { recursive: true, force: true }));
  const home = join(root, "the home");
  const project = join(home, "project");
  mkdirSync(project, { recursive: true });
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    USERPROFILE: home,
    BROWSER: "none",
    OLLAMA_HOST: "none",
    LM_STUDIO_HOST: "none",
  };
  const places = locate({ platform: process.platform, home, cwd: project, env });

  function write(file, content) {
    const path = resolve(home, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(
      path,
      typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
    );
    return path;
  }

  function run(args, options = {}) {
    const { status, stdout, stderr } = spawnSync(process.execPath, [program, ...args], {
      cwd: project,
      encoding: "utf8",
      ...options,
      env: { ...env, ...options.env },
    });
    return { status, stdout, stderr, output: stdout + stderr };
  }

  /** Every file below the home, with its text. */
  const snapshot = () =>
    Object.fromEntries(
      readdirSync(home, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => join(entry.parentPath, entry.name))
        .map((file) => [file, readFileSync(file, "utf8")]),
    );

  return {
    root,
    home,
    project,
    env,
    places,
    write,
    run,
    snapshot,
    init: (...flags) => run(["init", "--yes", ...flags]),
  };
}

export const textOf = (file) => readFileSync(file, "utf8");
export const configPathOf = (entry) => entry.args.at(-1);
export const configOf = (entry) => readDocument(configPathOf(entry));
export const serversIn = (file, key = "mcpServers"): any => readDocument(file)[key];
