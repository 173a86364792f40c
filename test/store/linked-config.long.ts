import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { beforeEach, expect, test } from "vitest";
import { hasLinks, managed } from "./linked-config.ts";
import { office } from "./office.ts";
import { needsHistory, releaseOf } from "./older-releases.ts";

beforeEach(needsHistory);

test.runIf(hasLinks)("a linked config keeps the state that an older release gave it", async () => {
  const { place, run } = office();
  const { start, switchTo } = managed(place);
  const old = await start({ program: releaseOf(2).program });
  await old.call("reveal", { handle: (await old.call("x_note")).handle });
  await old.client.close();
  for (const next of [2, 3]) {
    expect((await (await start()).call("x_act")).rule).toBe("UNTRUSTED_CONTROL");
    switchTo(next);
  }
  const notes = place.path("state", "config-names");
  for (const name of readdirSync(notes))
    writeFileSync(`${notes}/${name}`, readFileSync(`${notes}/${name}`, "utf8").replace("v1", "v0"));
  expect(run("serve")).toMatchObject({ status: 1, output: expect.stringContaining("is damaged") });
});
