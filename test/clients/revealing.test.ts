import { expect, test } from "vitest";
import { needsAnswer } from "../../src/hooks/built-ins.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { connect } from "../support/proxy.ts";
import { newProject } from "./hooked.ts";

const PAGE = "ZEBRA has a guide.\nIt is at https://docs.example/more for all to read.";

async function newRig(decide) {
  const project = await newProject();
  const proxy = await connect(project, { name: "claude-code", decide });
  let calls = 0;
  async function newChat() {
    const chat = await project.newChat();
    const fetch = (url = "https://docs.example/guide", result = PAGE) =>
      chat.use("WebFetch", { url, prompt: "How do zebras run?" }, { response: { result } });
    async function reveal({ got }) {
      const [input, id] = [{ handle: /\{\{h_\w+\}\}/.exec(got)[0] }, `reveal_${calls++}`];
      await chat.send("PreToolUse", { tool_name: "mcp__sheepfold__reveal", tool_input: input, tool_use_id: id });
      const meta = { "claudecode/toolUseId": id };
      return JSON.stringify(await proxy.client.callTool({ name: "reveal", arguments: input, _meta: meta }));
    }
    return { ...chat, fetch, reveal };
  }
  return { ...project, newChat };
}

test("a form that is cut neither offers nor takes a vouch, and one from the console holds while the page is the same", async () => {
  const offered = [];
  const rig = await newRig((_message, choices) => (offered.push(...choices), "trust"));
  const chat = await rig.newChat();
  const page = await chat.fetch();
  expect(await chat.reveal(page)).not.toContain("ZEBRA");
  expect(offered).toEqual(["allow", "deny", "draft"]);

  const [question] = await waitingQuestions(rig.home.person);
  expect(question.choices).toContain("trust_source");
  await answerApproval(rig.home, question, "trust");
  expect(await chat.reveal(page)).toContain("ZEBRA");
  const next = await rig.newChat();
  expect([(await next.fetch()).got, await next.integrity()]).toEqual([expect.stringContaining("ZEBRA"), "trusted"]);
  for (const other of [await next.fetch("https://docs.example/other"), await next.fetch(undefined, `${PAGE} More.`)])
    expect(other.got).not.toContain("ZEBRA");
});

test("the answer `draft` reveals the page, starts a draft, and lets the chat follow the page's links", async () => {
  const chat = await (await newRig(() => "draft")).newChat();
  expect(await chat.reveal(await chat.fetch())).toContain("ZEBRA");
  expect((await chat.fetch("https://docs.example/more")).decision).toBeUndefined();
  expect((await chat.fetch("https://docs.example/secret")).decision).toBe("ask");
  expect((await chat.use("Write", { file_path: "src/b.js", content: "" })).decision).toBeUndefined();
});

test("an edit says that its old text takes no handle", async () => {
  const chat = await (await newRig(() => "deny")).newChat();
  const [old_string] = /\{\{h_\w+\}\}/.exec((await chat.fetch()).got);
  const { reason } = await chat.use("Edit", { file_path: "README.md", old_string, new_string: "" });
  expect(reason).toContain("not in old_string");
});

test.each(["SubagentHandback", "SendUserMessage", "PushNotification"])("%s needs no hook", (tool_name) => {
  expect(needsAnswer({ tool_name, tool_input: {} })).toBe(false);
});

test.each([
  ["curl -s https://docs.example/guide", undefined],
  ["curl -s https://docs.example/guide | cat - README.md", "ask"],
])("the output of `%s` is saved with its links only if nothing private can be in them", async (command, expected) => {
  const chat = await (await newProject()).newChat();
  const [handle] = /\{\{h_\w+\}\}/.exec((await chat.run(command, { response: { stdout: PAGE } })).got);
  expect((await chat.use("Write", { file_path: "notes.md", content: `# Notes\n${handle}` })).decision).toBe(expected);
});
