import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { connect, scratch } from "../support/proxy.ts";

const taking = (...names) => ({
  inputSchema: { type: "object", properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])) },
});

test("the pack in docs/how-to/write-a-pack.md does what the page says", async () => {
  const place = scratch();
  place.write("crm.json", /```jsonc\n([^]*?)```/.exec(readFileSync("docs/how-to/write-a-pack.md", "utf8"))[1]);
  const tickets = [
    { id: "T1", opened: "2026-05-04", customer: "ann@one.example", text: "My wool is late." },
    { id: "T2", opened: "2026-05-05", customer: "bob@two.example", text: "My gate is broken." },
  ];
  const tools = { find: { ...taking("query"), result: { tickets } }, reply: taking("to", "text"), erase: taking("id") };
  place.configure({ mcpServers: { crm: { ...place.canned("crm", tools), pack: "./crm.json" } } });
  const { call, questions, received } = await connect(place, { decide: () => "deny" });

  const [ann, bob] = (await call("crm_find", { query: "open" })).value.tickets;
  expect(ann).toMatchObject({ id: "T1", opened: "2026-05-04" });
  expect((await call("crm_reply", { to: ann.customer, text: `You wrote: ${ann.text}` })).isError).toBeFalsy();
  expect(questions).toEqual([]);
  expect((await call("crm_reply", { to: bob.customer, text: ann.text })).rule).toBe("PRIVATE_DISCLOSURE");
  expect((await call("crm_erase", { id: "T1" })).rule).toBe("UNTRUSTED_CONTROL");
  expect(questions).toEqual([expect.stringMatching(/^Reply to/), expect.stringMatching(/^Delete the ticket/)]);
  expect(received()).not.toMatch(/wool|one\.example/);
});
