import { Hono } from "hono";
import { afterEach, expect, test, vi } from "vitest";
import { queueRoutes } from "../../src/console/queue.ts";
import { mapValues } from "../../src/core/json/json.ts";
import { TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { handOver } from "../../src/monitor/questions/handover.ts";
import { LIFE_MS } from "../../src/core/question-life.ts";
import { RAISE } from "../../src/store/contexts.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { makePerson, powersOf } from "../support/owner.ts";
import { attempt, CONTEXT, memoryBackend } from "../questions/model.ts";
import { scratch } from "../support/proxy.ts";

afterEach(() => vi.useRealTimers());

async function asked(args) {
  const person = makePerson(memoryBackend(), "local", 1);
  await person.contexts[RAISE](CONTEXT, { ...UNKNOWN, readers: null });
  await attempt(
    person,
    mapValues(args, (it) => labelled(it, TRUSTED)),
  );
  const [question] = await waitingQuestions(person);
  const app = new Hono().use((c, next) => (c.set("person", person), next())).route("/", queueRoutes(scratch().path()));
  const body = JSON.stringify({ ids: [question.id] });
  const post = async (path) => (await app.request(`/queue/${path}`, { method: "POST", body })).json();
  return { person, question, post };
}

test("a question that a reset ended is told from one that expired", async () => {
  const { person, question, post } = await asked({ to: "a@out.example" });
  await handOver(person, question);
  await powersOf(person).resetContext(CONTEXT);
  expect([await post("ends"), await post("glimpses")]).toEqual([["lapsed"], {}]);
  vi.setSystemTime(Date.now() + LIFE_MS + 1);
  expect(await post("ends")).toEqual(["gone"]);
});

test.each([
  [["a@out.example", "b@out.example"], "a@out.example, b@out.example"],
  ["/home/sam/documents/work/2026/notes/may.md", "…/notes/may.md"],
  ["C:\\Users\\Sam\\Documents\\Work\\notes\\may.md", "…\\notes\\may.md"],
  ["/etc/a/b", "/etc/a/b"],
  [`https://out.example/${"a/".repeat(50_000)}`, `https://out.example/${"a/".repeat(30)}…`],
])("an entry puts the target first, and keeps the part that tells it apart (%#)", async (to, text) => {
  const { question, post } = await asked({ body: "Hello", account: 1, to });
  expect((await post("glimpses"))[question.id]).toMatchObject([{ name: "to", text }, { name: "body" }]);
});
