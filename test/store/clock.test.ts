import { expect, onTestFinished, test, vi } from "vitest";
import { perSecond } from "../../src/mcp/downstream/rate-limit.ts";
import { makeMeter } from "../../src/gateway/meter.ts";

test("rates go on being renewed after the clock is set back", async () => {
  vi.useFakeTimers({ toFake: ["Date", "performance"] });
  onTestFinished(() => vi.useRealTimers());
  const [mayPass, meter] = [perSecond(1), makeMeter({}, { requestsPerMinute: 1 })];
  const allowed = async () => [
    mayPass(),
    await meter.countRequest("mcp", "ann").then(
      () => true,
      () => false,
    ),
  ];
  const before = [await allowed(), await allowed()];
  vi.setSystemTime(Date.now() - 3_600_000);
  vi.advanceTimersByTime(61_000);
  const after = await allowed();
  expect([...before, after]).toEqual([
    [true, true],
    [false, false],
    [true, true],
  ]);
});
