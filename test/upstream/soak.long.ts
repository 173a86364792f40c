import { expect, test } from "vitest";
import { soak } from "../../bench/upstream/soak.ts";

test("a slice of the soak: kills repeat no effect, lose no handle, clean no context and leave no process", async () => {
  const report = await soak({ calls: 600, seed: 7, killEvery: 50 });
  expect(Object.entries(report.faults).filter(([, count]) => count !== 0)).toEqual([]);
  for (const done of ["upstreamKills", "proxyKills", "interrupted", "effects", "handles"]) {
    expect(report[done], done).toBeGreaterThan(0);
  }
}, 180_000);
