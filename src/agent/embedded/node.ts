// The Node that runs the model's process. Claude Desktop's own cannot be started as a child, nor load llama.cpp on macOS.
import { spawnSync } from "node:child_process";
import { basename, delimiter, isAbsolute, join } from "node:path";

/** A desktop app is given a short PATH, so these are tried after it. */
export const USUAL_FOLDERS = ["/opt/homebrew/bin", "/usr/local/bin", join(process.env["ProgramFiles"] ?? "", "nodejs")];
const OLDEST_MAJOR = 20;

export const NO_NODE = "The embedded model needs Node.js 20 or later, and this app's built-in one cannot run it.";

function isUsable(node: string): boolean {
  const { stdout } = spawnSync(node, ["--version"], { encoding: "utf8", timeout: 5000, windowsHide: true });
  return Number(/^v(\d+)\./.exec(stdout ?? "")?.[1]) >= OLDEST_MAJOR;
}

/** This process's own program, or inside an app an installed Node. Undefined if there is none. */
export function nodeForModel(): string | undefined {
  if (!process.versions["electron"] && /^node/i.test(basename(process.execPath))) return process.execPath;
  return [...(process.env["PATH"] ?? "").split(delimiter), ...USUAL_FOLDERS]
    .filter((folder) => isAbsolute(folder))
    .map((folder) => join(folder, process.platform === "win32" ? "node.exe" : "node"))
    .find(isUsable);
}
