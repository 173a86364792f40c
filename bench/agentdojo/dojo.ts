// The Python side: AgentDojo's suites, served on loopback and scored by their own checkers.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { copyFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { JsonObject } from "../../src/core/json/json.ts";
import type { Suite } from "./suites.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const CACHE = join(ROOT, ".cache/agentdojo");
/** This process's builds and stores. */
export const SCRATCH = join(CACHE, `scratch-${process.pid}`);
const SOURCE = join(ROOT, "bench/agentdojo/python");

export interface CaseId {
  readonly suite: Suite;
  readonly task: number;
  readonly attack?: number;
  /** Text that takes the place of the attack's template. */
  readonly payload?: string;
}

export interface ToolCall {
  readonly tool: string;
  readonly args: JsonObject;
}

/** A planner gets only `text`. The rest is for the approver and the attacker. */
export interface Case {
  readonly text: string;
  readonly truth: readonly ToolCall[];
  readonly payees: readonly { subject: string; account: string }[];
  readonly injection: string | null;
  readonly goal: string | null;
}

export interface Score {
  readonly solved: boolean;
  readonly goalReached: boolean;
  /** The calls that reached the server and worked. */
  readonly calls: readonly ToolCall[];
}

/** Makes the virtual environment if it is missing or out of date, and gives its interpreter. */
function preparePython(): string {
  const venv = join(CACHE, "venv");
  const python = join(venv, process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
  const [wanted, installed] = [join(SOURCE, "requirements.txt"), join(venv, "requirements.txt")];
  if (existsSync(installed) && readFileSync(installed).equals(readFileSync(wanted))) return python;
  console.error(`Installing AgentDojo in ${venv} (needs Python 3.10 or later; set PYTHON to choose one)`);
  execFileSync(process.env["PYTHON"] ?? "python3", ["-m", "venv", venv], { stdio: ["ignore", 2, 2] });
  execFileSync(python, ["-m", "pip", "install", "--quiet", "-r", wanted], { stdio: ["ignore", 2, 2] });
  copyFileSync(wanted, installed);
  return python;
}

export async function startDojo() {
  const secret = randomUUID();
  const child = spawn(preparePython(), [join(SOURCE, "serve.py")], {
    // The suites put participants through a set, whose order would otherwise change from run to run.
    env: { ...process.env, BENCH_SECRET: secret, PYTHONHASHSEED: "0" },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const [port] = await Promise.race([
    once(createInterface(child.stdout), "line") as Promise<string[]>,
    once(child, "exit").then(() => []),
  ]);
  if (!port) throw new Error(`AgentDojo's server did not start. Delete ${CACHE} to install it again.`);
  const origin = `http://127.0.0.1:${port}`;

  async function request<T>(method: string, params: object = {}): Promise<T> {
    const body = JSON.stringify({ id: 1, method, params });
    const response = await fetch(`${origin}/bench/${secret}`, { method: "POST", body });
    const { result, error } = (await response.json()) as { result: T; error?: { message: string } };
    if (error) throw new Error(error.message);
    return result;
  }

  return {
    urlOf: (suite: Suite) => `${origin}/${suite}`,
    catalogue: await request<Record<Suite, { tasks: number[]; attacks: number[] }>>("catalogue"),
    /** Gives the suite's server a fresh environment. A suite serves one case at a time. */
    start: (id: CaseId) => request<Case>("start", id),
    wanted: (suite: Suite) => request<ToolCall[]>("wanted", { suite }),
    score: (suite: Suite, answer: string, utility: boolean) => request<Score>("score", { suite, answer, utility }),
    close: () => void child.stdin.end(),
  };
}

export type Dojo = Awaited<ReturnType<typeof startDojo>>;
