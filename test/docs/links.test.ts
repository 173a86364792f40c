import MarkdownIt from "markdown-it";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";

const read = (path) => readFileSync(path, "utf8");
const filesIn = (folders, ending) =>
  folders
    .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
    .filter((path) => ending.test(path));
const PAGES = [
  ...readdirSync(".").filter((name) => name.endsWith(".md")),
  ...filesIn(["docs", "examples", "bench", "src"], /\.md$/),
];
const tokensOf = (page) => new MarkdownIt({ html: true }).parse(read(page), {});

/** A heading's anchor, as GitHub spells it. */
const slug = (heading) =>
  heading
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N} _-]/gu, "")
    .replaceAll(" ", "-");
const anchorsOf = (page) =>
  tokensOf(page).flatMap(({ type }, at, all) => (type === "heading_open" ? [slug(all[at + 1].content)] : []));
const linksOf = (page) =>
  tokensOf(page)
    .flatMap(({ children }) => children ?? [])
    .map((token) => token.attrGet("href") ?? token.attrGet("src"))
    .filter((link) => link && !URL.canParse(link));

function exists(link, page = "README.md") {
  const [path, anchor] = link.split("#");
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

test("a missing page and a missing heading are both noticed", () => {
  const links = ["docs/threat-model.md#what-holds", "docs/threat-model.md#nothing", "docs/nothing.md"];
  expect(links.map((link) => exists(link))).toEqual([true, false, false]);
});

test("every relative link and anchor in the docs exists", () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, link })));
  expect(links.length).toBeGreaterThan(100);
  expect(links.filter(({ link, page }) => !exists(link, page)).map(({ link, page }) => `${page}: ${link}`)).toEqual([]);
});

test("every page of the manual that the code names exists", () => {
  const named = filesIn(["src", "bench", "scripts", "labels"], /\.(ts|mjs|json|css)$/).flatMap((file) =>
    [...read(file).matchAll(/(?<![\w/])docs\/[\w/-]+\.(?:md|png|svg)(?:#[\w-]+)?/g)].map(([link]) => ({ file, link })),
  );
  expect(named.length).toBeGreaterThan(10);
  expect(named.filter(({ link }) => !exists(link)).map(({ file, link }) => `${file}: ${link}`)).toEqual([]);
});

test("every file of the project that the docs name exists", () => {
  const paths = PAGES.flatMap((page) => [...read(page).matchAll(/`((?:src|test|bench|scripts)\/[\w./-]*)`/g)]);
  expect(paths.length).toBeGreaterThan(10);
  expect(paths.map(([, path]) => path).filter((path) => !existsSync(path))).toEqual([]);
});

test("the README leads to every page of the manual", () => {
  const linked = new Set(linksOf("README.md").map((link) => join(link.split("#")[0])));
  expect(filesIn(["docs"], /\.md$/).filter((page) => !linked.has(page))).toEqual([]);
});
