// Unpacks node-llama-cpp from pinned tarballs. It needs no npm, which Claude Desktop lacks, and runs no package's script.
import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { extract } from "tar";
import { Problem } from "../../core/problem.ts";
import { download } from "./download.ts";
import { runtimeFolder } from "./files.ts";
import pinned from "./runtime-lock.json" with { type: "json" };

/** With its tarballs, at most. */
export const RUNTIME_BYTES = 300e6;
const AT_ONCE = 8;

export const BUILDS: Partial<Record<string, readonly string[]>> = {
  "darwin-arm64": ["mac-arm64-metal"],
  "darwin-x64": ["mac-x64"],
  "linux-x64": ["linux-x64", "linux-x64-vulkan"],
  "linux-arm64": ["linux-arm64"],
  "win32-x64": ["win-x64", "win-x64-vulkan"],
  "win32-arm64": ["win-arm64"],
};

export async function installRuntime(onPackage: (done: number, total: number) => void): Promise<void> {
  const system = `${process.platform}-${process.arch}`;
  const builds = BUILDS[system]?.map((name) => `@node-llama-cpp/${name}`);
  if (!builds) throw new Problem("NO_RUNTIME", `The embedded model does not run on ${system}.`, "Choose another.");
  const wanted = pinned.packages.filter(
    ([, name = ""]) => builds.includes(name) || !name.startsWith("@node-llama-cpp/"),
  );
  // Any mirror will do, since each hash is pinned.
  const given = process.env["npm_config_registry"] || process.env["NPM_CONFIG_REGISTRY"];
  const registry = (given || "https://registry.npmjs.org").replace(/\/+$/, "");
  const [stage, tarballs] = [`${runtimeFolder()}.part`, `${runtimeFolder()}.tarballs`];
  const queue = wanted.entries();
  let done = 0;

  async function work(): Promise<void> {
    for (const [index, [path = "", name = "", version, integrity = ""]] of queue) {
      const [algorithm = "", base64 = ""] = integrity.split("-");
      const url = `${registry}/${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
      const hash = { algorithm, hex: Buffer.from(base64, "base64").toString("hex") };
      const [file, cwd] = [join(tarballs, `${index}.tgz`), join(stage, path)];
      if (!existsSync(file)) await download({ url, hash }, file);
      await mkdir(cwd, { recursive: true });
      // The git bundle is llama.cpp's source, for compiling.
      await extract({ file, cwd, strip: 1, preserveOwner: false, filter: (it) => !it.endsWith("gitRelease.bundle") });
      onPackage(++done, wanted.length);
    }
  }

  const results = await Promise.allSettled(Array.from({ length: AT_ONCE }, work));
  const failure = results.find((it) => it.status === "rejected");
  if (failure) throw failure.reason;
  await rename(stage, runtimeFolder());
  await rm(tarballs, { recursive: true });
}
