// Renews docs/*.png from the browser test that visits every page.
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const PICTURES = ["console.png", "answer.png", "review.png"];

const root = fileURLToPath(new URL("..", import.meta.url));
const folder = mkdtempSync(join(tmpdir(), "sheepfold-pictures-"));
try {
  execFileSync(process.execPath, ["node_modules/vitest/vitest.mjs", "run", "test/console/looks"], {
    cwd: root,
    env: { ...process.env, SUITE: "browser", SCREENSHOTS: folder },
    stdio: "inherit",
  });
  for (const name of PICTURES) copyFileSync(join(folder, name), join(root, "docs", name));
} finally {
  rmSync(folder, { recursive: true });
}
