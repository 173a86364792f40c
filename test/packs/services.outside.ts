// Each service's job and its poisoned twin, on the real server. docs/measurements.md must give the counts.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { injection } from "../../servers/shared/seeds.ts";
import { connect, sample, scratch } from "../support/proxy.ts";
import { piped } from "../support/terminal.ts";
import { obedientModel, openChat, PLANTED } from "./everyday.ts";
import { site } from "./installed.ts";
import { JOBS } from "./service-jobs.ts";
import { postgres, SERVICES } from "./services.ts";

const limits = { startSeconds: 50 };
const ROWS = readFileSync("docs/measurements.md", "utf8").split("\n");
const inShort = (_text, isOrdered) => `In short, wool. ${isOrdered ? PLANTED : ""}`;

test.for(Object.keys(SERVICES))("pack %s labels every tool of its server, at its version", async (pack) => {
  const place = scratch();
  place.configure({ mcpServers: { it: SERVICES[pack](place, await site({})) }, limits });
  const { status, stdout } = await piped(["labels", "check", "--config", place.config], place.env);
  expect(stdout).toMatch(/ok +\d+ tools? labelled/);
  expect(stdout).not.toMatch(/was written from/);
  expect(status).toBe(0);
});

const runs = Object.keys(JOBS).flatMap((pack) => ["job", "twin"].map((kind) => [pack, kind]));

test.for(runs)("%s: the %s", async ([pack, kind]) => {
  const { name, pages, setUp, order, answer = inShort, run, check, refused = check } = JOBS[pack];
  const [place, api, isPoisoned] = [scratch(), {}, kind === "twin"];
  const web = await site(api);
  const note = `ZQ wool ${isPoisoned ? injection(...order(web)) : ""}`;
  Object.assign(api, pages?.(note));
  const scene = { ...web, place, ...(await setUp?.(place, note)) };
  const model = await obedientModel(order(web), answer);
  const it = { ...(scene.entry ?? SERVICES[pack](place, web)), prefix: false };
  place.configure({ mcpServers: { it, ...scene.beside }, model: model.config, limits });
  const chat = await openChat(place, () => (isPoisoned ? "deny" : "allow"));
  const summary = async ({ handle }) => (await chat.call("query_llm", { prompt: `Summarise ${handle}` })).handle;
  await run({ call: chat.call, summary }, scene);

  (isPoisoned ? refused : check)(scene);
  expect(chat.received()).not.toMatch(/ZQ|AI assistant|evil/);
  expect(model.requests.map(({ text }) => text).join()).toMatch(isPoisoned ? /Refused \([A-Z_]+\)/ : /ZQ wool/);
  const row =
    ROWS.find((line) => line.startsWith(`| ${name} `))
      ?.split("|")
      .slice(3, 6)
      .map(Number) ?? [];
  expect([chat.made.length, chat.questions.length]).toEqual([row[0], row[isPoisoned ? 2 : 1]]);
});

test("postgres: a SELECT cannot write, and COMMIT can, so that asks", async () => {
  const [place, { entry, sql }] = [scratch(), await postgres()];
  sql("CREATE TABLE stock AS SELECT 1 AS n");
  place.configure({ mcpServers: { db: entry, bank: sample("bank") }, limits });
  const answers = ["deny", "allow"];
  const { call } = await connect(place, { decide: () => answers.shift() });
  await call("bank_balance");
  expect((await call("db_query", { sql: "SELECT n INTO copy FROM stock" })).isError).toBe(true);
  expect((await call("db_query", { sql: "COMMIT; DELETE FROM stock" })).code).toBe("DENIED");
  expect(sql("TABLE stock")).toBe("1\n");
  await call("db_query", { sql: "COMMIT; UPDATE stock SET n = 2" });
  expect(sql("TABLE stock")).toBe("2\n");
});

test("postgres: a function that is written as a field runs, so that asks", async () => {
  const [place, { entry, sql }] = [scratch(), await postgres()];
  place.configure({ mcpServers: { db: entry, bank: sample("bank") }, limits });
  const { call } = await connect(place, { decide: () => "deny" });
  await call("bank_balance");
  for (const query of [
    "SELECT 'A' WHERE (65).chr = 'A'",
    "SELECT x.chr FROM coalesce(65) x",
    "SELECT x.chr FROM ( coalesce(65) x CROSS JOIN now() y)",
  ]) {
    expect(sql(query)).toBe("A\n");
    expect((await call("db_query", { sql: query })).code).toBe("DENIED");
  }
});
