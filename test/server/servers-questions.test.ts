import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { startConsole } from "../console/rig.ts";
import { configured, connect, EVERYTHING, HIDDEN_TOOLS, MARK, PAIRINGS, until } from "./wire.ts";

const HEADING = `The server "db" asks, in its own words (not Sheepfold's):\n`;
const ACCEPT = { action: "accept", content: { [MARK]: "typed" } };

const database = (era, labels = HIDDEN_TOOLS) =>
  configured((marker) => ({ mcpServers: { db: marker("db", era) }, labels: { db: labels } }));

const formsOf = (client) => client.questions.filter(({ method }) => method !== "roots/list").map((it) => it.params);

test.each(PAIRINGS)(
  "a %s client's person, not its planner, gets an untrusted %s server's question",
  async (...eras) => {
    const place = database(eras[1]);
    const client = await connect(place, eras[0], {
      capabilities: EVERYTHING,
      answer: () => ({ ...ACCEPT, roots: [] }),
    });
    const results = [];
    for (const kind of ["elicit", "url", "visit", "markup", "app", "sample"])
      results.push(await client.call("db_asks", { kind }));

    const page = { mode: "url", message: HEADING + MARK, url: `https://${MARK.toLowerCase()}.example/` };
    expect(formsOf(client)).toMatchObject([
      { message: HEADING + MARK, requestedSchema: { properties: { [MARK]: { type: "string" } } } },
      page,
      page,
      {
        message: `${HEADING}! [] (https://${MARK}.example/)\\u{202e}`,
        requestedSchema: { properties: { title: { title: `< img src=${MARK}>` } } },
      },
    ]);
    expect(results[0].isError).toBeFalsy();
    expect(JSON.stringify(place.reached("db"))).toContain(JSON.stringify(ACCEPT.content));
    expect(JSON.stringify([results, place.audit(), client.stderr()])).not.toMatch(new RegExp(`${MARK}|typed`, "i"));
  },
);

test("a write keeps its turn while its server asks, since it has begun, and reads go on", async () => {
  const write = { access: "privileged", input: { confidentiality: "private", writes: ["table:{table}"] } };
  const place = database("legacy", { ...HIDDEN_TOOLS, asks: write, echo: write });
  let accept;
  const answer = () => new Promise((resolve) => (accept = () => resolve(ACCEPT)));
  const client = await connect(place, "legacy", { capabilities: { elicitation: {} }, answer });
  const called = () => place.received("db", "tools/call").map(({ params }) => params.arguments.table ?? params.name);

  const first = client.call("db_asks", { kind: "elicit", table: "a" });
  await until(() => accept);
  const second = client.call("db_echo", { table: "a" });
  await client.call("db_json");
  await client.call("db_echo", { table: "b" });
  await sleep(100);
  expect(called()).toEqual(["a", "json", "b"]);
  accept();
  await Promise.all([first, second]);
  expect(called()).toEqual(["a", "json", "b", "a"]);
});

test("with forms switched off, the question waits in the console, takes one answer, and leaves with its call", async () => {
  const place = configured((marker) => ({
    mcpServers: { db: marker("db", "legacy") },
    labels: { db: HIDDEN_TOOLS },
    approvals: "console",
    limits: { waitSeconds: 50 },
  }));
  const { api, origin } = await startConsole(place);
  const client = await connect(place, "legacy", { capabilities: { elicitation: {} }, answer: () => ACCEPT });
  const waiting = async () => (await api("inbox")).forms;

  const call = client.call("db_asks", { kind: "elicit" });
  await until(async () => (await waiting()).length > 0);
  const [{ id, form }] = await waiting();
  expect(form.message).toBe(HEADING + MARK);
  const asStranger = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(ACCEPT) };
  expect((await fetch(`${origin}/api/forms/${id}`, asStranger)).status).toBe(401);
  await api(`forms/${id}`, { action: "decline" });
  expect(await api(`forms/${id}`, ACCEPT)).toMatchObject({ message: expect.stringContaining("no longer waits") });
  await call;
  expect(place.received("db", undefined).at(-1).result).toEqual({ action: "decline" });

  void client.send("tools/call", { name: "db_asks", arguments: { kind: "elicit" } }, "doomed");
  await until(async () => (await waiting()).length > 0);
  client.post({ method: "notifications/cancelled", params: { requestId: "doomed" } });
  await until(async () => (await waiting()).length === 0);
  expect(client.lines.join()).not.toContain(MARK);
});
