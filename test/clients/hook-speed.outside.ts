import { spawnSync } from "node:child_process";
import { expect, test, vi } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { connect, scratch } from "../support/proxy.ts";
import { configPathOf, newMachine, serversIn } from "./machine.ts";

const median = (times) => times.toSorted((a, b) => a - b)[times.length >> 1];

function withHooks(program?) {
  const machine = newMachine(program);
  const file = machine.write(".claude.json", { mcpServers: { mail: scratch().canned("mail", {}) } });
  machine.init();
  const { command } = readDocument(machine.places["claude-code"].settings[0]).hooks.PreToolUse[0].hooks[0];
  const event = (more) => JSON.stringify({ session_id: "a", cwd: machine.project, ...more });
  machine.run(["hook"], { input: event({ hook_event_name: "SessionStart", source: "startup" }) });
  const input = event({
    hook_event_name: "PreToolUse",
    tool_name: "Bash",
    tool_input: { command: "ls" },
    tool_use_id: "t",
  });
  function timed(line = command) {
    const started = performance.now();
    expect(spawnSync("sh", ["-c", line], { input, env: machine.env }).status).toBe(0);
    return performance.now() - started;
  }
  return { command, timed, config: configPathOf(serversIn(file).sheepfold), env: machine.env };
}

test("while a proxy runs, a hook takes at most a fifth of the time that it takes in a process of its own", async () => {
  // Another build's program can be named, to compare with a release.
  const [served, alone] = [withHooks(), withHooks(process.env.HOOK_BASELINE)];
  await connect(served, { name: "claude-code" });
  await vi.waitFor(() => served.timed(served.command.replace("sheepfold.js", "gone.js")), 30_000);
  const pairs = Array.from({ length: 15 }, () => [served.timed(), alone.timed()]);
  const [fast, slow] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  console.log(`Median of 15: ${fast.toFixed(0)} ms through the proxy, ${slow.toFixed(0)} ms alone.`);
  // Other work on the machine can only add time, so each side is judged by its best run.
  const [best, bestAlone] = [0, 1].map((side) => Math.min(...pairs.map((pair) => pair[side])));
  expect(best).toBeLessThan(bestAlone / 5);
});
