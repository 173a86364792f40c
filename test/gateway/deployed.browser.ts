import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { openTab } from "../console/chromium.ts";
import { freePort, startRedis } from "../store/redis-server.ts";
import { scratch } from "../support/proxy.ts";
import { startFront, startProvider } from "./front.ts";
import { call, principals, startOffice, startReplica } from "./rig.ts";

test("behind TLS, two replicas on Redis are one gateway, with sign-in at a real OpenID provider", async () => {
  const [front, redis, office] = await Promise.all([startFront(), startRedis(), startOffice()]);
  const before = getGlobalDispatcher();
  setGlobalDispatcher(new Agent({ connect: { ca: front.cert } }));
  onTestFinished(() => (setGlobalDispatcher(before), office.stop(), redis.stop()));
  const { url } = front;
  const issuer = await startProvider({
    client_id: "console",
    client_secret: "the-secret",
    redirect_uris: [`${url}/console/callback`],
  });
  const gateway = {
    url,
    principals: principals("ann"),
    oauth: { issuer, console: { clientId: "console", clientSecret: "the-secret" } },
    credentials: { KEY: "The office's key" },
    secret: "a-secret-for-sealing",
  };
  const replicas = await Promise.all(
    [scratch(), scratch()].map(async (place) => {
      place.configure({
        ...office.config({ "x-key": "{{credential.KEY}}" }),
        store: redis.url,
        storeKey: "the-key-of-the-operator",
        gateway,
      });
      const replica = await startReplica(place.config, place.env, await freePort());
      onTestFinished(() => replica.stop());
      return replica;
    }),
  );
  front.replicas.push(...replicas.map((it) => it.url));

  const page = await openTab(url, { ignoreHTTPSErrors: true });
  await page.getByRole("link", { name: "Use your organisation's account" }).click();
  await page.getByLabel("Name").fill("ann");
  await page.keyboard.press("Enter");
  await page.getByRole("link", { name: "Account", exact: true }).click();
  const cookies = await page.context().cookies(url);
  expect(cookies).toContainEqual(expect.objectContaining({ name: "__Host-sheepfold", secure: true, httpOnly: true }));
  await page.getByLabel("KEY").fill("anns-key");
  await page.button("Save").click();
  await page.getByText("KEY: set").waitFor();
  await page.getByRole("link", { name: "Back to the console" }).click();

  const { handle } = await call(url, "ann", "read");
  expect((await call(url, "ann", "pay", { to: handle })).code).toBe("APPROVAL_PENDING");
  await page.locator(".question").getByText("Mail for ann").first().waitFor();
  await Promise.all([
    page.waitForResponse((it) => it.request().method() === "POST"),
    page.button(/^Allow once/).click(),
  ]);
  expect(new Set(front.served.map(({ replica }) => replica)).size).toBe(2);

  // The session, the answer and the handle all outlive the replica.
  front.replicas.shift();
  await replicas[0].stop();
  expect((await call(url, "ann", "pay", { to: handle })).code).toBeUndefined();
  expect(office.calls("pay").map(({ headers }) => headers["x-key"])).toEqual(["anns-key"]);
  await call(url, "ann", "show", { text: `It said: ${handle}` });
  await page.getByRole("link", { name: "Answers" }).click();
  await page.getByText("It said: Mail for ann").waitFor();
});
