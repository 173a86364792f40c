import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { loadConfig, parseConfig } from "../../src/policy/load.ts";
import { coversSource, isTrustedSource } from "../../src/policy/trusted-sources.ts";

const root = realpathSync(mkdtempSync(join(tmpdir(), "sources-")));
for (const folder of ["notes/deep", "notes-old", "a (b) [c]"]) mkdirSync(join(root, folder), { recursive: true });
symlinkSync(join(root, "notes"), join(root, "link"));
afterAll(() => rmSync(root, { recursive: true }));

test.each([
  ["@/notes/**", "@/notes", true],
  ["@/notes/**", "@/notes/deep/.a\nb.md", true],
  ["@/notes", "@/notes/deep/a.md", true],
  ["@/notes/", "@/notes/a.md", true],
  ["@/link/**", "@/notes/a.md", true],
  ["@/a (b) [c]", "@/a (b) [c]/a.md", true],
  ["@/a (b) [c]/**", "@/a (b) [c]/a.md", true],
  ["@/a (b) [c]/**", "@/a b c/a.md", false],
  ["@/notes/**", "@/notes-old/a.md", false],
  ["@/notes/**", "@", false],
  ["@/notes/*.md", "@/notes/a.md", true],
  ["@/notes/*.md", "@/notes/a.txt", false],
  ["@/notes/*", "@/notes", false],
  ["@/notes/*", "@/notes/deep", false],
  ["@/*/deep/**", "@/notes/deep", true],
  ["https://docs.example/**", "https://DOCS.example:443/a/b?c#d", true],
  ["https://docs.example", "https://docs.example/a", true],
  ["https://docs.example/3/**", "https://docs.example/3", true],
  ["https://docs.example/3", "https://docs.example/30", false],
  ["https://docs.example/**", "http://docs.example/", false],
  ["https://docs.example/**", "https://docs.example:8443/", false],
  ["https://docs.example/**", "https://docs.example.evil.example/", false],
  ["https://docs.example/**", "https://docs.example@evil.example/", false],
  ["https://docs.example/**", "https://evil.example@docs.example/", false],
  ["https://docs.example/3/**", "https://docs.example/3/../wiki", false],
  ["https://docs.example/3/**", "https://docs.example/3/..%2fwiki", false],
  ["https://docs.example/3/**", "https://docs.example/3/..;/wiki", false],
  ["github:acme/handbook", "github:Acme/Handbook", true],
  ["github:acme/handbook", "github:acme/handbook-fork", false],
  ["github:acme/*", "github:acme/site", true],
  ["github:acme/*", "github:acme/../evil/site", false],
])("%s covers %j: %s", (entry, source, expected) => {
  expect(coversSource([entry.replace(/^@/, root)], source.replace(/^@/, root))).toBe(expected);
});

test.each([
  "notes/**",
  "**",
  "docs.example",
  "https://docs.example*",
  "https://*.example/**",
  "https://a.example/?q=1",
])("%s is refused", (entry) => expect(() => parseConfig({ trusted: [entry] }, "x")).toThrow(/trusted\[0\]: must be/));

test("the list follows the file, and is empty while that is broken", () => {
  const file = join(root, "config.json");
  writeFileSync(file, "{}");
  const config = loadConfig(file);
  const after = (text) => (writeFileSync(file, text), isTrustedSource(config, "github:acme/site"));
  const trusting = '{ "trusted": ["github:acme/*"] }';
  expect(["{}", trusting, "{", trusting, "{}"].map(after)).toEqual([false, true, false, true, false]);
});
