import { setTimeout as sleep } from "node:timers/promises";
import { test } from "vitest";
import { faultRun, LONG_ENOUGH } from "./fault-run.ts";
import { office } from "./office.ts";
import { canMount, needsMounts, smallDisk, withOwnMounts } from "./small-disk.ts";

withOwnMounts(import.meta.filename, () => {
  test(
    "kills and a full disk repeat no effect, lose no answer or taint, and leak nothing",
    LONG_ENOUGH,
    async (context) => {
      const rig = office();
      const disk = canMount && smallDisk(rig.place, process.env.ROUNDS ? 96 : 24);
      await faultRun(rig, disk ? { full: () => (disk.fill(), sleep(200).then(disk.empty)) } : {});
      // Without a disk to fill, the kills were still tried.
      needsMounts(context);
    },
  );
});
