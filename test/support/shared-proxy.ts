// A proxy in this process, before servers whose results a test sets as it goes.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pino } from "pino";
import { afterAll, beforeAll, beforeEach, vi } from "vitest";
import { startProxy } from "../../src/mcp/start-proxy.ts";
import { loadConfig } from "../../src/policy/load.ts";
import { isObject, parseJson } from "../../src/core/json/json.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";

/** One proxy for a whole file. Each test gets a new chat, an empty `data` folder and no marks. */
export function sharedProxy(configOf) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "sheepfold-")));
  const path = (...names) => join(root, ...names);
  const rig = { path, proxy: undefined, turn: undefined, asked: [], seen: [], answer: undefined };
  const program = fileURLToPath(new URL("staged-server.mjs", import.meta.url));
  const staged = (name, tools) => ({ command: process.execPath, args: [program, root, name, JSON.stringify(tools)] });
  const ends = [];
  let chats = 0;

  beforeAll(async () => {
    mkdirSync(path("data"));
    const env = { HOME: path("home"), USERPROFILE: path("home"), SHEEPFOLD_HOME: path("state"), BROWSER: "none" };
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    writeFileSync(
      path("config.json"),
      JSON.stringify({ limits: { startSeconds: 50 }, ...(await configOf(staged, path, (end) => ends.push(end))) }),
    );
    rig.proxy = await startProxy({ config: loadConfig(path("config.json")), log: pino({ level: "silent" }) });
    await rig.proxy.servers.ready;
  });
  beforeEach(async () => {
    const { person, config } = rig.proxy;
    for (const approval of await waitingQuestions(person)) await answer(approval, "deny");
    for (const { resource } of await person.resources.list()) await rig.proxy.powers.clearMark(resource);
    for (const name of ["data/in", "calls"]) rmSync(path(name), { recursive: true, force: true });
    mkdirSync(path("data/in"));
    stage({});
    const turn = { id: "c_test", person, context: { config: config.path, client: `chat-${chats++}` } };
    Object.assign(rig, { turn, asked: [], seen: [], answer: undefined });
  });
  afterAll(async () => {
    await rig.proxy?.close();
    for (const end of ends) end();
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  });

  /** Results by tool, or by the tool and one argument's value, as in `web_fetch https://a.example/`. */
  const stage = (results) => writeFileSync(path("results"), JSON.stringify(results));
  const answer = (approval, choice, terms) =>
    answerApproval({ person: rig.proxy.person, powers: rig.proxy.powers, audit: () => {} }, approval, choice, terms);

  /** `is` is "done", a refusal's code, or the rules of a question. With `rig.answer`, that answers and the call goes on. */
  async function call(tool, args = {}) {
    const outcome = await rig.proxy.callTool(rig.turn, tool, args);
    if (outcome.status === "pending" && rig.answer) {
      rig.asked.push(outcome.approval);
      await answer(outcome.approval, ...[await rig.answer(outcome.approval)].flat());
      return call(tool, args);
    }
    const text = outcome.result?.content[0].text ?? "";
    rig.seen.push(text, outcome.refusal?.message, outcome.refusal?.next);
    const body = parseJson(text);
    const rules = outcome.approval && [...new Set(outcome.approval.findings.map(({ rule }) => rule))].join();
    return { ...(isObject(body) && body), ...outcome, text, is: outcome.refusal?.code ?? rules ?? outcome.status };
  }

  /** The calls that reached the staged servers. */
  const reached = (tool) =>
    (existsSync(path("calls")) ? readFileSync(path("calls"), "utf8").trim().split("\n").map(JSON.parse) : []).filter(
      (it) => tool === undefined || it.tool === tool,
    );
  return Object.assign(rig, { call, stage, reached, decide: answer });
}

export const part = (handle, path) => handle.replace("}}", `${path}}}`);
