// Chats in one project, with Claude Code's side simulated as test/clients/claude-code.outside.ts shows it. Tools really run.
import { spawnSync } from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { relative, resolve } from "node:path";
import { onTestFinished, vi } from "vitest";
import { editsOfDraft } from "../../src/core/allowances/draft.ts";
import { UNKNOWN } from "../../src/core/label.ts";
import { answer } from "../../src/hooks/events.ts";
import { openHome } from "../../src/monitor/home.ts";
import { unsafeAddToChat } from "../../src/monitor/questions/allowances.ts";
import { thisSystem } from "../../src/policy/client-files.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { scratch } from "../support/proxy.ts";
import { makeClone } from "./repository.ts";

export async function newProject(settings = {}) {
  const place = scratch();
  for (const name of ["XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "SHEEPFOLD_CHAT"]) vi.stubEnv(name, "");
  for (const [name, value] of Object.entries(place.env)) vi.stubEnv(name, value);
  const sh = makeClone(place.path("home"), place.env);
  const config = loadConfig(place.configure(settings));
  const home = await openHome(config);
  onTestFinished(() => home.close().finally(vi.unstubAllEnvs));
  const cwd = place.path("home/project");
  let ids = 0;

  function act(tool, input, env, folder) {
    const path = resolve(cwd, input.file_path ?? "");
    const save = (text) => (place.write(relative(place.path(""), path), text), {});
    if (tool === "Read") return { type: "text", file: { content: readFileSync(path, "utf8") } };
    if (tool === "Write") return save(input.content);
    if (tool === "Edit") return save(readFileSync(path, "utf8").replace(input.old_string, input.new_string));
    const { stdout, stderr } = spawnSync("bash", ["-c", input.command], { cwd: folder, env, encoding: "utf8" });
    return { stdout, stderr };
  }

  async function newChat(variables = {}) {
    const [session_id, env] = [`chat${ids++}`, { PATH: process.env.PATH, ...place.env, ...variables }];
    const transcript_path = place.write(`chats/${session_id}.jsonl`, "");
    const context = { config: config.path, client: "claude-code", conversation: session_id };
    const send = (hook_event_name, more) =>
      answer(
        home,
        config,
        { ...thisSystem(), cwd, env },
        { hook_event_name, session_id, cwd, transcript_path, ...more },
      );

    /** A question is declined unless `yes`. Gives the verdict, and in `got` what the model gets of a call that ran. */
    async function use(tool_name, tool_input, { yes = false, response, ...more }: any = {}) {
      const call = { tool_name, tool_input, tool_use_id: `toolu_${ids++}`, permission_mode: "default", ...more };
      const content = [{ type: "tool_use", id: call.tool_use_id }];
      appendFileSync(transcript_path, `${JSON.stringify({ type: "assistant", message: { content } })}\n`);
      const verdict: any = await send("PreToolUse", call);
      const input = verdict.aside?.updatedInput ?? tool_input;
      let got;
      if (!verdict.decision || (verdict.decision === "ask" && yes)) {
        const tool_response = response ?? act(tool_name, input, env, more.cwd ?? cwd);
        const { output } = await send("PostToolUse", { ...call, tool_input: input, tool_response });
        got = JSON.stringify(output ?? tool_response);
      }
      await send("PostToolBatch", { tool_calls: [{ ...call, tool_response: got ?? verdict.reason }] });
      return { ...verdict, input, got };
    }

    await send("SessionStart", { source: "startup" });
    const taint = (label = UNKNOWN) => home.person.contexts[RAISE](context, label);
    return {
      context,
      send,
      use,
      taint,
      run: (command, options?) => use("Bash", { command }, options),
      read: (file_path) => use("Read", { file_path }),
      integrity: async () => (await home.person.contexts.get(context)).label.integrity,
      draft: () => taint().then(() => unsafeAddToChat(home.person, context, { allowances: editsOfDraft(cwd) })),
    };
  }

  return { ...place, home, cwd, sh, newChat };
}
