import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** A suite is the files named *.SUITE.ts. CONTRIBUTING.md lists the suites. */
const suite = process.env["SUITE"] ?? "test";

export default defineConfig({
  test: {
    include: [`test/**/*.${suite}.ts`],
    globalSetup: "test/support/build.ts",
    ...(process.env["TALLY"] && { reporters: ["default", "./test/support/tally.ts"] }),
    // Most tests wait for other processes, so one worker more than there are cores keeps them busy.
    maxWorkers: availableParallelism() + 1,
    // In these two suites a worker loads the source once for all its files. So a test undoes what it stubs, and none uses `vi.mock`.
    isolate: suite !== "test" && suite !== "long",
    // These limits only end a test that hangs, so they leave room for a busy machine.
    testTimeout: suite === "long" ? 600_000 : 180_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000 } },
  },
});
