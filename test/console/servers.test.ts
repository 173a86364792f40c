// What the State page says of servers, as clients come and go and the config is corrected.
import { expect, test } from "vitest";
import { connect, sample, scratch } from "../support/proxy.ts";
import { soon, startConsole } from "./rig.ts";

async function running(mcpServers) {
  const place = scratch();
  place.configure({ mcpServers });
  const [proxy, { api }] = await Promise.all([connect(place), startConsole(place)]);
  const expectServers = (expected) => soon(async () => expect((await api("state")).servers).toMatchObject(expected));
  const retry = () =>
    soon(async () => expect((await api("servers/retry", { config: place.config, server: "mail" })).status).toBe(200));
  return { place, api, expectServers, retry, ...proxy };
}

test.each([
  ["a command that does not exist", { command: "no-such-program" }],
  ["a variable that is not set", { env: { TOKEN: "${NO_SUCH_VARIABLE}" } }],
])("Try again takes up a corrected config: %s", async (_, fault) => {
  const { place, call, expectServers, retry } = await running({ mail: { ...sample("mail"), ...fault } });
  await expectServers([{ status: "down" }]);
  place.configure({ mcpServers: { mail: sample("mail") } });
  await retry();
  await expectServers([{ status: "up" }]);
  expect((await call("mail_list")).value.messages).toHaveLength(3);
});

test("Try again starts nothing from a broken config, or under labels that the config no longer gives", async () => {
  const { place, expectServers, retry } = await running({ mail: { ...sample("mail"), command: "no-such-program" } });
  place.configure({ mcpServers: { mail: sample("mail") }, insiders: 7 });
  await retry();
  await expectServers([{ status: "down", problem: expect.stringContaining("the config cannot be used") }]);
  place.configure({ mcpServers: { mail: { ...sample("mail"), pack: undefined } } });
  await retry();
  await expectServers([{ status: "down", problem: expect.stringContaining("the client must be restarted") }]);
});

test("a server stays up when a second client quits, and a deleted one leaves the list", async () => {
  const { place, api, pid, expectServers } = await running({
    broken: { command: "no-such-program" },
    mail: sample("mail"),
  });
  await expectServers([{ server: "broken" }, { status: "up", pid }]);
  const second = await connect(place, { name: "second" });
  await expectServers([{ server: "broken" }, { status: "up", pid: second.pid }]);
  await second.client.close();
  await expectServers([{ server: "broken" }, { status: "up", pid }]);

  place.configure({ mcpServers: { mail: sample("mail") } });
  await expectServers([{ server: "mail" }]);
  expect((await api("setup")).failing).toEqual([]);
});
