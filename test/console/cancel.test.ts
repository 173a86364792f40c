import { expect, test } from "vitest";
import { soon, waitingBatch } from "./rig.ts";

test("when a client cancels one call of a waiting batch, the rest keep their numbers and an unticked one is denied", async () => {
  const { api, calls, sentTo } = await waitingBatch(4);
  const batch = async () => api(`approvals/${(await api("inbox")).approvals[0].id}`);
  const numbersIn = (asked) =>
    Object.fromEntries(asked.calls.map((it) => [/(\w+)@partner/.exec(JSON.stringify(it.args))[1], it.approval.number]));
  const before = await batch();
  const { dana: _cancelled, ...kept } = numbersIn(before);

  calls.dana.cancel();
  await soon(async () => expect(numbersIn(await batch())).toEqual(kept));
  // This is the answer of a page that still shows the cancelled call, ticked.
  expect((await api(`approvals/${before.approval.id}`, { choice: "allow", except: [kept.fern] })).status).toBe(200);
  expect(await calls.fern.result).toContain("DENIED");
  await Promise.all([calls.erik.result, calls.gail.result]);
  expect(sentTo()).toEqual(["erik", "gail"]);
});
