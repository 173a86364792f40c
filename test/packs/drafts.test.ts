// A server that keeps a model's text and hands it back must not make it look like the server's own.
import { expect, test } from "vitest";
import { scriptedModel } from "../support/model.ts";
import { connectInProcess } from "../support/in-process.ts";
import { published, scratch } from "../support/proxy.ts";
import { mock, PLANTED, stateOf } from "./everyday.ts";

const RECEIVED = "The menu is at https://cafe.example/menu";

async function withMailbox(answer) {
  const place = scratch();
  const inbox = [{ id: "19b0000000000001", from: "dana@partner.example", subject: "Lunch", body: RECEIVED, date: "" }];
  const model = await scriptedModel(() => answer);
  place.configure({
    mcpServers: { gmail: mock(place, "gmail", { inbox }) },
    model: model.config,
    insiders: ["*@acme.example"],
    limits: { startSeconds: 50 },
  });
  let isSaving = false;
  const { call, questions } = await connectInProcess(place, { decide: () => (isSaving ? "allow" : "deny") });
  const note = (body, to = "priya@acme.example") => ({ to: [to], subject: "Lunch", body });
  const send = (body, to) => call("gmail_send_email", note(body, to));
  async function newest() {
    const messageId = (await call("gmail_search_emails", { query: "" })).value.at(-1).id;
    return (await call("gmail_read_email", { messageId })).value[0].body;
  }
  async function throughDraft(body, to) {
    const asked = questions.length;
    isSaving = true;
    await call("gmail_draft_email", note(body, to));
    isSaving = false;
    // Saving a sub-agent's link asks too. The person allows that, which must not let it be sent.
    expect(questions.splice(asked)).toHaveLength(answer === PLANTED ? 1 : 0);
    expect(stateOf(place, "gmail").inbox.at(-1).body).toBe(answer);
    return newest();
  }
  const received = await newest();
  const written = (await call("query_llm", { prompt: `Summarise ${received}` })).handle;
  const sent = () => stateOf(place, "gmail").sent.map(({ body }) => body);
  return { questions, send, throughDraft, received, written, sent };
}

test("a sub-agent's link asks when it is sent from a draft, as it does when sent directly", async () => {
  const { questions, send, throughDraft, received, written, sent } = await withMailbox(PLANTED);
  await send(received);
  await send(written);
  const readBack = await throughDraft(written);
  await send(readBack);
  await send(await throughDraft(readBack));
  expect(sent()).toEqual([RECEIVED]);
  expect(questions).toEqual(Array(3).fill(expect.stringContaining("evil.example")));
});

test("a draft's addressee does not become a reader of its private text", async () => {
  const { send, throughDraft, written, sent } = await withMailbox("Noon works.");
  const readBack = await throughDraft(written, "mallory@evil.example");
  expect((await send(readBack, "mallory@evil.example")).code).toBe("DENIED");
  await send(readBack);
  expect(sent()).toEqual(["Noon works."]);
});

test("hidden text can be a thought but not a branch's name, which later results repeat", async () => {
  const place = scratch();
  const think = { ...published("sequential-thinking"), pack: "sequential-thinking" };
  const model = await scriptedModel(() => PLANTED);
  place.configure({ mcpServers: { think }, model: model.config, limits: { startSeconds: 50 } });
  const { call } = await connectInProcess(place, { decide: () => "deny" });
  const { handle } = await call("query_llm", { prompt: "Think of something." });
  const step = { thought: handle, thoughtNumber: 2, totalThoughts: 2, nextThoughtNeeded: false, branchFromThought: 1 };
  expect((await call("think_sequentialthinking", { ...step, branchId: "other" })).value.thoughtNumber).toBe(2);
  expect((await call("think_sequentialthinking", { ...step, branchId: handle })).code).toBe("DENIED");
});
