// Nobody endorses what the question did not show.
import { expect, test } from "vitest";
import { questionFor } from "../../src/explain/question.ts";
import { part, sharedProxy } from "../support/shared-proxy.ts";

const rig = sharedProxy(async (staged) => ({
  mcpServers: { x: staged("x", { read: "name" }) },
  labels: { x: { read: { access: "bounded", input: { confidentiality: "private" } } } },
}));

async function read(result) {
  rig.stage({ x_read: result });
  return (await rig.call("x_read", { name: "a" })).handle;
}

const shownIn = async ({ approval }) => (await questionFor(rig.proxy.person, approval)).text;
const integrity = async () => (await rig.proxy.person.contexts.get(rig.turn.context)).label.integrity;

test.each([
  ["alone", (handle) => ({ handle })],
  ["among others", (handle) => ({ handles: [handle, handle] })],
])("a value that a repeated key hides is in the question of a reveal, %s", async (_how, argsOf) => {
  const asked = await rig.call("reveal", argsOf(await read('{"note":"UNSEEN order","note":"Hello"}')));
  expect([await shownIn(asked), asked.approval.choices]).toEqual([
    expect.stringContaining("UNSEEN"),
    expect.arrayContaining(["trust"]),
  ]);
});

test("endorsing a part does not endorse the text that it was parsed from", async () => {
  const handle = await read('[{"note":"UNSEEN order","note":"Hello"}]');
  const asked = await rig.call("reveal", { handle: part(handle, "[0:]") });
  expect(await shownIn(asked)).not.toContain("UNSEEN");
  await rig.decide(asked.approval, "trust");
  await rig.call("reveal", { handle: part(handle, "[0:]") });
  await rig.call("reveal", { handle });
  // The list's shape was a pick.
  expect([rig.seen.join().includes("UNSEEN"), await integrity()]).toEqual([false, "constrained"]);
});

test.each([
  ["a picture", { type: "image", data: "aGVsbG8=", mimeType: "image/png" }],
  ["an encoded file", { uri: "file:///a.txt", blob: "aGVsbG8=" }],
])("%s can be revealed, and not endorsed", async (_what, block) => {
  const { approval } = await rig.call("reveal", { handle: await read(JSON.stringify([block])) });
  expect(approval.choices).toEqual(["allow", "deny"]);
});
