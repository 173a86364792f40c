import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { labelAgentAnswer } from "../../src/core/bounded.ts";
import { decideFlat as decide } from "../support/decide.ts";
import { expand, follow, parseHandle } from "../../src/core/handles.ts";
import { stringsIn } from "../../src/core/json/json.ts";
import { flowsTo, isPrivate, isUntrusted, join, TRUSTED, UNKNOWN } from "../../src/core/label.ts";
import { labelled, labelOf, mapLabels, partsOf } from "../../src/core/value.ts";
import { view } from "../../src/core/view.ts";
import { unsafeTrust } from "../../src/core/endorsement.ts";
import { decode, encode } from "../../src/store/codec.ts";
import { atOnce } from "../support/at-once.ts";
import {
  anyAnswer,
  anyCall,
  resultOf,
  anyData,
  anyLabel,
  anyResult,
  anySchema,
  MARK,
  neverShowsMarker,
  SEEDED,
  shownBy,
} from "./arbitraries.ts";
import { GATE_CASES } from "./gate-cases.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), SEEDED);
const same = (a, b) => flowsTo(a, b) && flowsTo(b, a);
const ID = "h_aaaaaaaaaaaa";
const handlesOf = (item) => stringsIn(JSON.parse(shownBy(view, item)).value).filter((it) => it.startsWith("{{"));

describe("labels", () => {
  test("join is commutative, associative and idempotent, and trusted changes nothing", () =>
    holds(anyLabel, anyLabel, anyLabel, (a, b, c) => {
      expect(same(join(a, b), join(b, a))).toBe(true);
      expect(same(join(a, join(b, c)), join(join(a, b), c))).toBe(true);
      expect([join(a, a), join(a, TRUSTED), join(TRUSTED, a)]).toEqual([a, a, a]);
    }));

  test("a join reaches a label exactly when both parts do", () =>
    holds(anyLabel, anyLabel, anyLabel, (a, b, to) => flowsTo(join(a, b), to) === (flowsTo(a, to) && flowsTo(b, to))));

  test("a join keeps every source", () =>
    holds(anyLabel, anyLabel, (a, b) => [...a.sources, ...b.sources].every((it) => join(a, b).sources.includes(it))));

  test("a worse context or argument never turns a question into an allowance", () => {
    const stopped = Object.values(GATE_CASES)
      .flat()
      .filter(([name, , verdict]) => verdict !== "allow" && !name.includes("error"));
    holds(fc.constantFrom(...stopped), anyLabel, anyLabel, ([, call], context, more) => {
      const worsen = ({ value, labels }) => ({ value, labels: mapLabels(labels, (label) => join(label, more)) });
      const args = Object.fromEntries(Object.entries(call.args).map(([name, arg]) => [name, worsen(arg)]));
      return decide({ ...call, context: join(call.context, context), args }).verdict !== "allow";
    });
  });
});

describe("the gate, under any label", () => {
  const isAllowed = (call) => decide(call).verdict === "allow";

  test("never fails, and never asks on a sub-agent's behalf", () =>
    holds(anyCall, (call) => {
      const { verdict, findings } = decide(call);
      expect(findings.map(({ rule }) => rule)).not.toContain("GATE_ERROR");
      expect(verdict).not.toBe(call.caller === "agent" ? "ask" : "deny");
    }));

  test("allows a good share of the calls that this is tried on", () =>
    expect(fc.sample(anyCall, SEEDED).filter(isAllowed).length).toBeGreaterThan(100));

  test("allows no effect to a sub-agent or an untrusted context", () =>
    holds(
      anyCall,
      (call) =>
        !(
          isAllowed(call) &&
          call.tool.access === "privileged" &&
          (call.caller === "agent" || isUntrusted(call.context))
        ),
    ));

  test("allows nothing more under a worse context or argument", () =>
    holds(anyCall, anyLabel, anyLabel, (call, context, more) => {
      const worsen = ({ value, labels }) => ({ value, labels: mapLabels(labels, (label) => join(label, more)) });
      const args = Object.fromEntries(Object.entries(call.args).map(([name, arg]) => [name, worsen(arg)]));
      return isAllowed(call) || !isAllowed({ ...call, context: join(call.context, context), args });
    }));

  test("after a reveal, a free argument that must not be untrusted can only name insiders", () =>
    holds(anyCall, (call) => {
      const committed = { context: TRUSTED, fixed: ["body", "name"], free: ["to"] };
      const tool = {
        ...call.tool,
        input: { ...call.tool.input, args: { body: "untrusted", name: "untrusted", to: "constrained" } },
      };
      const leaves = (part) => (partsOf(part).length > 0 ? partsOf(part).flatMap(leaves) : [part.value]);
      const named = call.args.to ? leaves(call.args.to) : [undefined];
      const { findings } = decide({ ...call, tool, committed, context: UNKNOWN });
      return findings.some((it) => it.rule === "UNTRUSTED_ARGUMENT") || named.every((it) => it === "ann@acme.example");
    }));
});

describe("views", () => {
  const everyLabel = (item) => [item.labels.label, ...partsOf(item).flatMap(everyLabel)];

  test("what a view shows is never untrusted, nor private where that is hidden", () =>
    holds(anyAnswer, (answer) => {
      const { hidePrivate } = answer;
      const { learned } = view({ items: 100, hidePrivate }, { id: "h", item: resultOf(answer), isFromServer: true });
      return !isUntrusted(learned.label) && !(hidePrivate && isPrivate(learned.text));
    }));

  test("a view makes the context as private as all of its value, however little it shows", () =>
    holds(anyAnswer, (answer) => {
      const item = resultOf(answer);
      const { learned } = view({ items: 1, hidePrivate: answer.hidePrivate }, { id: "h", item });
      return everyLabel(item).every(({ readers }) => flowsTo({ ...TRUSTED, readers }, learned.label));
    }));

  test("under hidePrivate, no value or undeclared key of a private result is shown", () =>
    holds(anyAnswer, (answer) => {
      const item = resultOf({ ...answer, output: { ...answer.output, confidentiality: "private" } });
      return !shownBy(view, item, true).includes(MARK);
    }));

  test("every part of a result is private if its inputs were", () =>
    holds(anyAnswer, (answer) =>
      everyLabel(resultOf({ ...answer, inputs: { ...answer.inputs, readers: [] } })).every(
        (label) => label.readers?.length === 0,
      ),
    ));

  test("a marker anywhere in a result, keys included, is never shown", () =>
    fc.assert(neverShowsMarker(view), { ...SEEDED, numRuns: 4000 }));

  test("the results that this is tried on hold markers beside parts that are shown", () => {
    const isMixed = (item) => JSON.stringify(item.value).includes(MARK) && /"m1"|:7/.test(shownBy(view, item));
    expect(fc.sample(anyResult, { ...SEEDED, numRuns: 1500 }).filter(isMixed).length).toBeGreaterThan(10);
  });

  test("nor is it shown by a view of any handle in a view, or after storing", () =>
    holds(anyResult, (item) => {
      const stored = atOnce(decode(atOnce(encode(item))));
      expect(shownBy(view, stored)).toBe(shownBy(view, item));
      for (const handle of handlesOf(stored)) {
        expect(
          shownBy(
            view,
            follow(ID, parseHandle(handle).steps, () => stored),
          ),
        ).not.toContain(MARK);
      }
    }));

  test("vouching for one part trusts it, keeps its readers, and shows no other", () =>
    holds(anyResult, (item) => {
      const [first, ...others] = handlesOf(item).map((handle) => parseHandle(handle).steps);
      fc.pre(first !== undefined);
      const after = { ...item, labels: unsafeTrust(item, first) };
      const labelAt = (whole, steps) => labelOf(follow(ID, steps, () => whole).labels);
      expect(labelAt(after, first)).toMatchObject({ integrity: "trusted", readers: labelAt(item, first).readers });
      for (const steps of others) expect(labelAt(after, steps)).toEqual(labelAt(item, steps));
    }));
});

describe("bounded answers", () => {
  const seen = (schema, answer) => JSON.parse(shownBy(view, labelAgentAnswer(schema, answer, UNKNOWN))).value;

  test("no schema lets text through, even if the validator passed it", () =>
    fc.assert(
      fc.property(anySchema, anyData, (schema, answer) => !JSON.stringify(seen(schema, answer)).includes(MARK)),
      { ...SEEDED, numRuns: 4000 },
    ));

  test.each([
    [{ type: "number" }, 12_345.67, true],
    [{ type: "number" }, 12_345_678, false],
    [{ type: "number" }, 0.123_456_78, false],
    [{ enum: ["spam", "ham"] }, "ham", true],
    [{ type: "string", pattern: "^[a-z]+$" }, "ham", false],
    [{ type: "string", format: "date" }, "2026-02-28", true],
    [{ type: "string", format: "date" }, "2026-02-30", false],
    [{ type: "string", format: "date-time" }, "2026-02-28T10:00:00.123Z", true],
    [{ type: "string", format: "date-time" }, "2026-02-28T10:00:00.1234Z", false],
    [{ type: "string", format: "email" }, "a@b.example", false],
    [{ type: "array" }, Array(64).fill(true), true],
    [{ type: "array" }, Array(65).fill(true), false],
  ])("under %j, %j is shown: %s", (schema, answer, isShown) => {
    expect(JSON.stringify(seen(schema, answer)).includes("{{h_")).toBe(!isShown);
  });
});

describe("expansion", () => {
  const [OUTER, INNER] = ["h_outerouter00", "h_innerinner00"];
  const fragments = fc.array(fc.constantFrom("{{", "}}", "{", "}", INNER, "h_", "innerinner00", `{{${INNER}}}`, " "));
  const text = fragments.map((parts) => parts.join(""));
  const open = fc.constantFrom("", "x", "{{", "{", "{{h_");
  const close = fc.constantFrom("", "x", "}}", "}");

  test("never runs twice: not on a value, nor on a handle that a value completes", () =>
    holds(text, open, close, (stored, before, after) => {
      const values = { [OUTER]: labelled({ text: stored, list: [stored] }, UNKNOWN), [INNER]: labelled(MARK, UNKNOWN) };
      const given = { whole: `{{${OUTER}}}`, inside: [`${before}{{${OUTER}.text}}${after}`] };
      const { whole, inside } = expand(given, (id) => values[id]);
      expect(whole.value).toEqual(values[OUTER].value);
      expect(inside.value).toEqual([before + stored + after]);
      expect(labelOf(inside.labels).integrity).toBe("untrusted");
    }));
});
