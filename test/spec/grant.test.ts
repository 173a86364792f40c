import { expect, test } from "vitest";
import { connectInProcess } from "../support/in-process.ts";
import { scratch } from "../support/proxy.ts";

test("a grant discloses only the arguments that its question did, in whatever order they are written", async () => {
  const place = scratch();
  const send = { input: { audience: ["to"], args: { subject: "untrusted", body: "untrusted" } } };
  const inputSchema = { type: "object", properties: { to: {}, subject: {}, body: {} } };
  place.configure({
    mcpServers: { x: place.canned("x", { read: { result: "Private" }, send: { result: "Sent", inputSchema } }) },
    labels: { x: { read: { access: "bounded", input: { confidentiality: "private" } }, send } },
  });
  const answers = ["grant"];
  const { call, questions } = await connectInProcess(place, { decide: () => answers.shift() ?? "deny" });
  const [to, { handle }] = ["kim@partner.example", await call("x_read")];

  await call("x_send", { to, subject: handle, body: "One" });
  await call("x_send", { to, body: "Two", subject: handle });
  expect(questions).toHaveLength(1);
  expect(await call("x_send", { to, subject: handle, body: handle })).toMatchObject({ code: "DENIED" });
  expect(place.reached("x").flatMap(({ args }) => args.body ?? [])).toEqual(["One", "Two"]);
});
