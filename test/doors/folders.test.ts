import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

/** A folder imports only those before it. `.` holds the entry points. */
const ORDER =
  "core network policy store explain monitor agent plan tools hooks setup console mcp library gateway demo cli .".split(
    " ",
  );

const folderOf = (file) => (file.includes("/") ? file.split("/")[0] : ".");
const files = readdirSync("src", { recursive: true })
  .map((file) => file.replaceAll("\\", "/"))
  .filter((file) => /\.tsx?$/.test(file));

test("every folder has its place in the order", () => expect(new Set(files.map(folderOf))).toEqual(new Set(ORDER)));

test("no folder imports a later one, not even for a type, so none imports in a circle", () => {
  const imports = files.flatMap((file) =>
    [...readFileSync(`src/${file}`, "utf8").matchAll(/"(\.\.?\/[^"?]+\.tsx?)/g)].map(([, path]) => ({
      file,
      imported: posix.join(posix.dirname(file), path),
    })),
  );
  const rank = (file) => ORDER.indexOf(folderOf(file));
  expect(imports.length).toBeGreaterThan(files.length);
  expect(imports.filter(({ file, imported }) => rank(imported) > rank(file))).toEqual([]);
});
