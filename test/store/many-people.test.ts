import { readdirSync, readlinkSync, rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { principalFolder } from "../../src/gateway/people.ts";
import { call, principals, startOffice, startReplica } from "../gateway/rig.ts";
import { scratch } from "../support/proxy.ts";

test.runIf(process.platform === "linux")(
  "a gateway keeps few stores open, and opens an idle one as it was",
  async () => {
    const [place, server] = [scratch(), await startOffice()];
    onTestFinished(() => server.stop());
    const names = Array.from({ length: Number(process.env.PEOPLE ?? 48) }, (_, at) => `p${at}`);
    place.configure({ ...server.config(), reveal: "allow", gateway: { principals: principals(...names) } });
    const { url, pid, stop } = await startReplica(place.config, place.env);
    onTestFinished(() => stop());
    const { handle } = await call(url, "p0", "read");
    await call(url, "p0", "reveal", { handle });
    for (const name of names) expect((await call(url, name, "read")).handle ?? name).toMatch(/h_|p0/);

    const open = readdirSync(`/proc/${pid}/fd`).map((it) => readlinkSync(`/proc/${pid}/fd/${it}`));
    expect(open.filter((path) => path.includes("/people/")).length).toBeLessThanOrEqual(32 * 7);
    expect((await call(url, "p0", "reveal", { handle })).text).toContain("Mail for p0");
    expect((await call(url, "p0", "pay")).rule).toBe("UNTRUSTED_CONTROL");

    // A store that is deleted while it is closed does not come back empty under a chat that goes on.
    rmSync(principalFolder(place.path("state"), "p1"), { recursive: true });
    expect(await call(url, "p1", "pay").catch(String)).not.toMatchObject({ text: "Done" });
    expect(server.calls("pay")).toEqual([]);
  },
);
