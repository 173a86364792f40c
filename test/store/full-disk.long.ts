import { beforeEach, expect, test } from "vitest";
import { office, SECRET } from "./office.ts";
import { filesHolding, needsHistory, releaseOf } from "./older-releases.ts";
import { needsMounts, smallDisk, withOwnMounts } from "./small-disk.ts";

const MB = 2 ** 20;

beforeEach(needsMounts);

withOwnMounts(import.meta.filename, () => {
  test("a full disk gives a clear error, and forget frees space under a running proxy", async () => {
    const { place, start, run } = office();
    const disk = smallDisk(place, 8);
    const { call, received } = await start();
    const { handle } = await call("x_note");
    for (let count = 0; count < 4; count++) await call("x_echo", { text: "x".repeat(MB) });
    disk.fill();
    const FULL = { code: "STORE_FAILED", text: expect.stringMatching(/disk.*is full.*sheepfold forget/) };
    expect(await call("x_echo", { text: "x".repeat(MB) })).toMatchObject(FULL);
    expect(received()).not.toContain("ZQSECRET");

    expect(run("forget")).toMatchObject({ status: 0, stdout: expect.stringContaining("Deleted") });
    expect(disk.free()).toBeGreaterThan(3 * MB);
    expect((await call("x_echo", { handle })).code).toBe("UNKNOWN_HANDLE");
    expect((await call("x_echo", { text: "x".repeat(MB) })).handle).toBeDefined();

    disk.fill();
    place.env.SHEEPFOLD_HOME += "-new";
    expect(run("serve")).toMatchObject({ status: 1, output: expect.stringContaining("is full") });
  });

  test.for([1, 2, 3])("forget frees a full disk of a store of format %i too", async (format, context) => {
    if (format < 3) needsHistory(context);
    const { place, release, start, run, made } = office();
    const disk = smallDisk(place, 8);
    const old = await release(format < 3 ? releaseOf(format).program : undefined).start();
    await old.call("reveal", { handle: (await old.call("x_note")).handle });
    for (let count = 0; count < 4; count++) await old.call("x_echo", { text: "x".repeat(MB) });
    await old.client.close();
    disk.fill();
    expect(run("forget").status).toBe(0);
    expect(disk.free()).toBeGreaterThan(3 * MB);
    expect(filesHolding(place.env.SHEEPFOLD_HOME, SECRET)).toEqual([]);
    expect([(await (await start()).call("x_act")).rule, made("act")]).toEqual(["UNTRUSTED_CONTROL", []]);
  });
});
