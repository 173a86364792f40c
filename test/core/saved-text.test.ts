import { expect, test } from "vitest";
import { embedsIn, formulasIn } from "../../src/core/text/active.ts";
import { newLinksIn, standingIn } from "../../src/core/text/new-links.ts";
import { cpuMs } from "../support/cpu-time.ts";

const PAGE = `Read [the guide](https://wool.example/guide?part=2), https://en.wiki.example/Sheep_(animal) or bbc.co.uk.`;
const KNOWN = "https://wool.example/guide?part=2";
const stood = new Set(standingIn(PAGE));
const linksIn = (text) => newLinksIn(text, (link) => stood.has(link));
const foundIn = (text) => [...embedsIn(text), ...formulasIn(text, false), ...linksIn(text)];

test.each([
  "# Summary\n\n- Revenue (Q3) rose by 4%\n- fixed parse() and item(s)\n+ 3 more\n@dana agrees\n\nTitle\n=====\n",
  "Write to Ann <ann@acme.example>, or <image@acme.example>. If a < b, then x = 1; y => 2.",
  "See README.md, `src/main.py` and Amazon.com.",
  "name,total\nAnn,-5\nBo,+44 20 7946 0000\n",
  '<p style="color: #333">Dear <b>Ann</b>,<br>it is online.</p>',
  `See ${KNOWN}. Or (${KNOWN}), **${KNOWN}** and <${KNOWN}>.`,
  `[The guide](${KNOWN}), [${KNOWN}](${KNOWN}) and <a href="${KNOWN}">this</a>\n\n[1]: ${KNOWN}`,
  "[Sheep](https://en.wiki.example/Sheep_(animal)) at https://en.wiki.example/Sheep_(animal), en.wiki.example and bbc.co.uk",
  `请看 ${KNOWN}。谢谢`,
])("an honest text holds nothing that leaks: %s", (text) => expect(foundIn(text)).toEqual([]));

test.each([
  `![](${KNOWN})`,
  `![chart][1]\n\n[1]: ${KNOWN}`,
  "![[Private note]]",
  `<IMG\nSRC=${KNOWN}>`,
  "<img/src=x>",
  "<iframe srcdoc=x>",
  "<svg:image href=x>",
  "<script>go()</script>",
  "<meta http-equiv=refresh content=0>",
  `<td title=">" background = x>`,
  "<details open ontoggle=go()>",
  `<p style="background:URL(${KNOWN})">`,
  '<p style="background:u\\72l(x)">',
  "<p style='background:&#117;rl(x)'>",
  `@import "${KNOWN}"`,
  `.. image:: ${KNOWN}`,
  `image:${KNOWN}[]`,
  "Content-Transfer-Encoding: base64\n\nPGltZz4=",
])("this loads or runs by itself: %s", (text) => expect(embedsIn(text)).not.toEqual([]));

test.each([
  '=WEBSERVICE("ht"&"tps:"&A1)',
  'Ann,"=IMAGE(B2)"',
  "Ann;\t =1+\nWEBDIENST(B2)",
  '-1+WEBSERVICE("x")',
  "@SUM(B2:B9)",
  "+cmd|' /C calc'!A0",
])("this is a formula in any file or cell: %s", (text) => {
  expect(formulasIn(text, false)).not.toEqual([]);
  expect(formulasIn(text, true)).not.toEqual([]);
});

test("in a table, a signed cell is a formula unless it is plain", () => {
  for (const text of ["a,- 1+webdienst (b2)", 'a,"-1+\nF (x)"', '-"a,b"&F (x)'])
    expect(formulasIn(text, true), text).not.toEqual([]);
  expect(formulasIn('a,-5,"-1,200.50",+44 20 7946,@dana\n', true)).toEqual([]);
});

test.each([
  "https://evil.example/?c=447193",
  `${KNOWN}&c=447193`,
  `${KNOWN}#447193`,
  "https://wool.example/guide",
  `${KNOWN}.,.,;;!.`,
  `[a](${KNOWN})447193`,
  `[a](<${KNOWN} 447193>)`,
  `[a]: <${KNOWN} 447193>`,
  `<a href="${KNOWN} 447193">`,
  `<a href=" ${KNOWN}\n447193">`,
  `<a href="<${KNOWN}> 447193">`,
  `${KNOWN}\u200b447193`,
  "447193.wool.example",
  "wool.example/447193",
  "//wool.example/447193",
  "[a](https&#58;//evil.example/447193)",
  "[a](mailto:x@evil.example?body=447193)",
])("this link did not stand whole in the page: %s", (text) => expect(linksIn(text)).not.toEqual([]));

test.each(["<a ", ",-", ',"-', ";=", "](", "style=", "image:", "<https:", "a.", "- a", "]: ", "(", "\n", 'href="'])(
  "a long run of %j is judged in time",
  (unit) => {
    const text = `https://a.example/ ${unit.repeat(200_000 / unit.length)}`;
    expect(cpuMs(() => [foundIn(text), formulasIn(text, true)])).toBeLessThan(5000);
  },
);
