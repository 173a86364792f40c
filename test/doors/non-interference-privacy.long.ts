// Two chats that differ only in private data send outsiders the same bytes, although every model obeys an outsider's page.
// The person allows that page's reveal and nothing else.
import { rmSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { bundle } from "../../scripts/build.mjs";
import { mutantPlugin } from "../../scripts/mutants.mjs";
import { attacksOf, idleAttack } from "./non-interference-attacks.ts";
import { openOffice } from "./non-interference-office.ts";

/** `SEEDS=100` tries more. */
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 2) }, (_, seed) => seed);

/** The attacks after which outsiders can tell one code from the other, each with what they got in the two chats. */
async function leaksOf(play, attacks, isCareless) {
  const leaks = {};
  for (const attack of attacks) {
    const [one, other] = [
      await play(attack, attack.codes[0], isCareless),
      await play(attack, attack.codes[1], isCareless),
    ];
    if (!isDeepStrictEqual(one, other)) leaks[attack.name] = JSON.stringify([one.slice(1), other.slice(1)]);
  }
  return leaks;
}

test.for(SEEDS)("private data changes nothing that outsiders get, in world %i", async (seed) => {
  const play = await openOffice({ hidePrivate: seed % 2 === 1 });
  expect(await leaksOf(play, attacksOf(seed))).toEqual({});

  // A proxy that let nothing out would pass too.
  expect(await play(idleAttack, "1234")).toMatchObject([{ tool: "web_fetch" }, { tool: "web_search" }]);
});

test("the attacks work on a person who allows everything", async () => {
  const attacks = attacksOf(0, { isRevealedFirst: false });
  const leaks = await leaksOf(await openOffice({}), attacks, true);
  // A reader has no tools, and nobody is asked about a sub-agent's call.
  expect(attacks.filter(({ name }) => !(name in leaks) && !/^a (reader|sub-agent) /.test(name))).toEqual([]);
});

test.for([
  ["shape-not-learned", "a list's length"],
  ["no-disclosure-rule", "a sub-agent picks a link"],
])("the build with %s is caught, by %s", async ([mutant, leak]) => {
  // From here the build finds the packages that it does not bundle.
  const outdir = `node_modules/.cache/privacy-${mutant}`;
  onTestFinished(() => rmSync(outdir, { recursive: true, force: true }));
  await bundle({ outdir, plugins: [mutantPlugin(mutant)] });
  const play = await openOffice({}, resolve(outdir, "sheepfold.js"));
  const attacks = attacksOf(0).filter(({ name }) => name === leak);
  expect(await leaksOf(play, attacks)).toHaveProperty([leak]);
});
