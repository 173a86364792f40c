import { expect, test } from "vitest";
import { isWorse } from "../../src/core/label.ts";
import { withDefaults } from "../../src/policy/labels.ts";
import { shippedPacks } from "./shipped.ts";

/** Whether a case makes a call ask where the tool's usual label would not. A denial asks nothing. */
function tightens(label, { access, input = {} }) {
  const usual = withDefaults(label);
  const wantsMore = (wanted, name) => wanted && isWorse(usual.input.args[name] ?? usual.input.integrity, wanted);
  return (
    (access === "privileged" && usual.access === "bounded") ||
    wantsMore(input.integrity) ||
    Object.entries(input.args ?? {}).some(([name, wanted]) => wantsMore(wanted, name)) ||
    ["confidentiality", "unaddressed"].some((key) => input[key] === "public" && usual.input[key] !== "public")
  );
}

test("every case that tightens a label has words of its own", () => {
  const tightening = Object.entries(shippedPacks()).flatMap(([pack, { tools, older = {} }]) =>
    [...Object.entries(tools), ...Object.entries(older)].flatMap(([tool, label]) =>
      (label.cases ?? [])
        .filter((it) => tightens(label, it))
        .map(({ says, when }) => ({ pack, tool, when, says, label })),
    ),
  );
  const silent = tightening.filter(({ says, label }) => !says || label.input?.says?.includes(says));
  expect(tightening.length).toBeGreaterThan(100);
  expect(silent.map(({ pack, tool, when }) => [pack, tool, when])).toEqual([]);
});
