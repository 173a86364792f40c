// What docs/reference/clients.md says of Codex and Gemini CLI, under the real programs. Their models are scripted, and all their traffic ends on loopback.
import { execFile } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { promisify } from "node:util";
import { stringify } from "smol-toml";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { readDocument } from "../../src/setup/files.ts";
import { published } from "../support/proxy.ts";
import { download } from "./download.ts";
import { configOf, configPathOf, newMachine, textOf } from "./machine.ts";

/** `reply` gives the events for a request to a path that matches. */
async function scriptedModel(path, reply) {
  const server = createServer(async (request, response) => {
    if (!path.test(request.url)) return response.writeHead(404).end();
    const events = reply(await json(request)).map((it) => `data: ${JSON.stringify(it)}\n\n`);
    return response.writeHead(200, { "content-type": "text/event-stream" }).end(events.join(""));
  });
  server.on("connect", (_request, socket) => socket.destroy());
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function run(machine, url, args, more = {}) {
  const env = { ...machine.env, HTTPS_PROXY: url, HTTP_PROXY: url, NO_PROXY: "127.0.0.1", ...more };
  const running = promisify(execFile)(process.execPath, args, { cwd: machine.project, env });
  onTestFinished(() => void running.child.kill());
  running.child.stdin.end();
  return (await running).stdout;
}

describe("Codex", () => {
  const client = download("codex", "@openai/codex@0.177.3");
  const exec = [client.path("@openai/codex/bin/codex.js"), "exec", "--json", "--skip-git-repo-check"];
  beforeAll(client.install, 600_000);

  async function newCodex(mcp_servers = () => ({})) {
    const machine = newMachine();
    let [steps, results, calls] = [[], [], 0];
    const url = await scriptedModel(/\/responses$/, ({ input }) => {
      if (input.at(-1).output) results.push(JSON.stringify(input.at(-1).output));
      const step = steps.shift();
      const [name, args, namespace] = (typeof step === "function" ? step(results) : step) ?? [];
      const id = `call_${calls++}`;
      const item = name
        ? { type: "function_call", call_id: id, name, namespace, arguments: JSON.stringify(args) }
        : { type: "message", role: "assistant", content: [{ type: "output_text", text: "Done." }] };
      return [
        { type: "response.output_item.done", item },
        { type: "response.completed", response: { id } },
      ];
    });
    const settings = {
      model: "scripted",
      model_provider: "scripted",
      sandbox_mode: "danger-full-access",
      model_providers: { scripted: { name: "scripted", base_url: `${url}/v1` } },
      mcp_servers: mcp_servers(machine),
    };
    const file = machine.write(".codex/config.toml", stringify(settings));
    async function chat(flags, ...given) {
      [steps, results] = [given, []];
      const printed = await run(machine, url, [...exec, ...flags, "Do the job."]);
      return { id: JSON.parse(printed.split("\n")[0]).thread_id, results };
    }
    return { machine, file, chat };
  }

  test("a reveal stays in its chat, and in that chat's continuations and children", async () => {
    const { machine, file, chat } = await newCodex(({ home }) => ({ fs: published("filesystem", home) }));
    expect(machine.init().status).toBe(0);
    const settings = readDocument(file);
    const entry = Object.assign(settings.mcp_servers.sheepfold, {
      required: true,
      default_tools_approval_mode: "approve",
    });
    machine.write(file, stringify(settings));
    machine.write(configPathOf(entry), {
      ...configOf(entry),
      reveal: "allow",
      approvals: "console",
      limits: { waitSeconds: 0 },
    });
    const call = (name, args) => [name, args, "mcp__sheepfold"];
    const write = call("fs_write_file", { path: join(machine.project, "out.txt"), content: "" });
    const asked = expect.stringContaining("APPROVAL_PENDING");
    const { id, results } = await chat(
      [],
      call("fs_read_text_file", { path: machine.write("mail.txt", "ZEBRA") }),
      ([view]) => call("reveal", { handle: /\{\{h_\w+\}\}/.exec(view)?.[0] }),
      ["exec_command", { cmd: [process.execPath, ...exec, "Go.", "</dev/null"].join(" "), yield_time_ms: 30_000 }],
      write,
    );
    expect(results.slice(0, 3)).toEqual([
      expect.not.stringContaining("ZEBRA"),
      expect.stringContaining("ZEBRA"),
      asked,
    ]);
    for (const how of ["resume", "fork"]) expect((await chat([how, id], write)).results, how).toEqual([asked]);
    expect((await chat([], write)).results).toEqual([expect.stringContaining("Successfully wrote")]);
  }, 300_000);

  test.each([
    ["is killed", "kill -9 $$"],
    ["asks", `echo '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask"}}'`],
  ])("with onFailure, a hook that %s stops the call without a question", async (_name, command) => {
    const { machine, chat } = await newCodex();
    machine.write(".codex/hooks.json", {
      hooks: { PreToolUse: [{ hooks: [{ type: "command", command, onFailure: "block" }] }] },
    });
    const { results } = await chat(["--dangerously-bypass-hook-trust"], ["exec_command", { cmd: "true" }]);
    expect(results).toEqual([expect.stringContaining("PreToolUse hook failed")]);
  });
});

describe("Gemini CLI", () => {
  const client = download("gemini-cli", "@google/gemini-cli@0.72.0", "--omit=optional");
  beforeAll(client.install, 600_000);

  test.each([
    ["denies", `echo '{"decision":"deny"}'`, 60_000, false],
    ["is killed", "kill -9 $$", 60_000, true],
    ["times out, although it has denied", `echo '{"decision":"deny"}'; exec sleep 30`, 3000, true],
  ])(
    "a hook that %s",
    async (_name, command, timeout, runs) => {
      const machine = newMachine();
      const steps = [{ functionCall: { name: "run_shell_command", args: { command: "touch ran" } } }];
      const url = await scriptedModel(/:streamGenerateContent/, () => [
        {
          candidates: [
            { content: { role: "model", parts: [steps.shift() ?? { text: "Done." }] }, finishReason: "STOP" },
          ],
        },
      ]);
      machine.write(".gemini/settings.json", {
        security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
        privacy: { usageStatisticsEnabled: false },
        hooks: { BeforeTool: [{ hooks: [{ type: "command", command: `cat > event; ${command}`, timeout }] }] },
      });
      const args = [client.path("@google/gemini-cli/bundle/gemini.js"), "-m", "scripted", "--yolo", "-p", "Go."];
      await run(machine, url, args, {
        GEMINI_API_KEY: "scripted",
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_CLI_NO_RELAUNCH: "1",
      });
      expect(existsSync(join(machine.project, "ran"))).toBe(runs);
      const ids = Object.keys(JSON.parse(textOf(join(machine.project, "event")))).filter((it) => it.endsWith("id"));
      expect(ids).toEqual(["session_id"]);
    },
    120_000,
  );
});
