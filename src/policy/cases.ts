import type { WrittenLabel } from "./label-schema.ts";
import { asText, isList, type JsonObject } from "../core/json/json.ts";
import { selectAll } from "../core/json/jsonpath.ts";
import { argumentOf } from "../core/json/template.ts";
import { worse, type Confidentiality } from "../core/label.ts";
import { Refusal } from "../core/refusal.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import { fromSetup } from "../core/known-words.ts";
import { patternOf } from "../core/text/patterns.ts";
import { absolutePath, anchoredGlob, comparable, globMatcher, isFolder, isWithin, realPath } from "./paths.ts";

type Case = NonNullable<WrittenLabel["cases"]>[number];
type Condition = Case["when"][string];
/** For one value of an argument, whether it meets each case's condition on that argument. */
type Fit = readonly boolean[];

const MAX_MATCHED_LENGTH = 32_768;

interface Test {
  readonly matches: (value: string) => boolean;
  /** The real folder that an anchored glob starts in. */
  readonly folder?: string;
  /** It takes the value as it was written, where no wildcard matches a `.` or `..` segment. */
  readonly isUnresolved?: boolean;
  /** It takes linear time, so no value is too long for it. */
  readonly isLinear?: boolean;
}

const DOT_SEGMENT = /(^|\/)\.\.?(\/|$)/;

function testFor(glob: string, isPath: boolean, base: string): Test {
  const anchored = anchoredGlob(glob);
  if (anchored)
    return { ...anchored, matches: (it) => anchored.matches(isPath ? it : realPath(absolutePath(it, base))) };
  const matches = globMatcher(glob.normalize("NFC"), isPath);
  if (glob.includes("://")) return { matches: (value) => URL.canParse(value) && matches(new URL(value).href) };
  return { matches: (value) => matches(isPath ? comparable(value) : value.normalize("NFC")), isUnresolved: !isPath };
}

function testsFor(condition: Condition, isPath: boolean, base: string): Test[] {
  if (typeof condition === "string" || Array.isArray(condition)) {
    const tests = [condition].flat().map((glob) => testFor(glob, isPath, base));
    return tests.map((test) => ({ ...test, matches: (value) => value !== "" && test.matches(value) }));
  }
  const isWanted = "pattern" in condition;
  const pattern = patternOf(isWanted ? condition.pattern : condition.except);
  return [{ matches: (value) => pattern.matches(value) === isWanted, isLinear: true }];
}

/** The values of an argument, with lists spread. An empty list is the empty text, since passing one can erase. */
const textsAt = (name: string, values: JsonObject): string[] =>
  selectAll(values, `$.${name}`)
    .flatMap((value) => (!isList(value) ? [value] : value.length > 0 ? value : [""]))
    .filter((value) => value !== null)
    .map(asText);

/** A case that wants `trusted` wants it of the arguments that it tests, even of a body that otherwise takes any text. */
function trustedArguments({ when, input }: Case, paths: readonly string[]): Record<string, "trusted"> {
  const tested = input?.integrity === "trusted" ? Object.keys(when) : [];
  const names = tested.flatMap((name) => (name === "@paths" ? paths : name === "@access" ? [] : [argumentOf(name)]));
  return Object.fromEntries(names.map((name) => [name, "trusted"]));
}

/** Each key comes from the first case that sets it. */
function applied(label: ToolLabel, written: WrittenLabel, cases: readonly Case[]): ToolLabel {
  const first = <T>(pick: (it: Case) => T | undefined) => cases.map(pick).find((value) => value !== undefined);
  const access = first((it) => it.access) ?? label.access;
  const usual = written.input?.integrity ?? (access === "bounded" ? "untrusted" : "constrained");
  const integrity = first((it) => it.input?.integrity) ?? usual;
  const argsOf = (it: Case) => ({
    ...(integrity === "trusted" && trustedArguments(it, written.input?.paths ?? [])),
    ...it.input?.args,
  });
  return {
    access,
    input: {
      ...label.input,
      integrity,
      confidentiality: first((it) => it.input?.confidentiality) ?? label.input.confidentiality,
      unaddressed: first((it) => it.input?.unaddressed) ?? label.input.unaddressed,
      args: cases.reduceRight((args, it) => ({ ...args, ...argsOf(it) }), label.input.args),
    },
    output: {
      ...label.output,
      integrity: first((it) => it.output?.integrity) ?? label.output.integrity,
      confidentiality: first((it) => it.output?.confidentiality) ?? label.output.confidentiality,
      ...(first((it) => it.output?.noReaders) && { readers: undefined }),
      ...(first((it) => it.output?.noSources ?? it.output?.integrity) && { sources: undefined }),
    },
    ...(first((it) => it.deny) && { denied: true }),
  };
}

const either = (a: Confidentiality, b: Confidentiality, strict: Confidentiality) => (a === strict ? a : b);

function stricterOutput({ output: a }: ToolLabel, { output: b }: ToolLabel): ToolLabel["output"] {
  const confidentiality = either(a.confidentiality, b.confidentiality, "private");
  const [readers, sources] = [a.readers && b.readers, a.sources && b.sources];
  return { ...a, integrity: worse(a.integrity, b.integrity), confidentiality, readers, sources };
}

function stricter(a: ToolLabel, b: ToolLabel): ToolLabel {
  const accepted = (name?: string) => {
    const [x, y] = [a, b].map(({ input }) => (name === undefined ? undefined : input.args[name]) ?? input.integrity);
    return x && y && worse(x, y) === x ? y : (x ?? "trusted");
  };
  const names = Object.keys({ ...a.input.args, ...b.input.args });
  return {
    access: a.access === "privileged" ? a.access : b.access,
    input: {
      ...a.input,
      integrity: accepted(),
      args: Object.fromEntries(names.map((name) => [name, accepted(name)])),
      confidentiality: either(a.input.confidentiality, b.input.confidentiality, "public"),
      unaddressed: either(a.input.unaddressed, b.input.unaddressed, "public"),
    },
    output: stricterOutput(a, b),
    ...((a.denied ?? b.denied) && { denied: true }),
  };
}

const distinct = (fits: readonly Fit[]): Fit[] => [...new Map(fits.map((fit) => [fit.join(), fit])).values()];

/** Each set of cases that a choice of the call's values meets: `own` for the values, `inner` with a folder's content. */
function matcher(label: ToolLabel, written: WrittenLabel, values: JsonObject, base: string) {
  const { cases = [], input: { paths = [] } = {} } = written;

  function fitsOf(name: string): { own: Fit[]; inner: Fit[] } {
    const isPath = name === "@paths" || paths.includes(name);
    const tested = { ...values, "@access": label.access };
    const texts = (name === "@paths" ? paths : [name]).flatMap((it) => textsAt(it, tested));
    const tests = cases.map(({ when }) => when[name] && testsFor(when[name], isPath, base));
    const hasGlobs = tests.some((any) => any && any.some((it) => !it.isLinear));
    if (hasGlobs && texts.some((text) => text.length > MAX_MATCHED_LENGTH)) {
      const message = `An argument that the label tests is over ${MAX_MATCHED_LENGTH} characters.`;
      throw new Refusal("TOO_LARGE", message, "Pass a shorter value.", { argument: fromSetup(name) });
    }
    const fitOf = (text?: string): Fit =>
      tests.map((any) => !any || (text !== undefined && any.some(({ matches }) => matches(text))));
    // A folder also stands for whatever a case could match inside it.
    const inside = (text: string): Fit[] =>
      tests.flatMap((any, index) =>
        any && any.some(({ folder }) => folder && (isWithin(folder, text) || isWithin(text, folder)))
          ? [fitOf(text).with(index, true)]
          : [],
      );
    // Otherwise `./name` would slip past a case that restricts `**`.
    const doubtful = (text: string): Fit[] =>
      tests.flatMap((any, index) =>
        any && any.some((it) => it.isUnresolved) && DOT_SEGMENT.test(text) ? [fitOf(text).with(index, true)] : [],
      );
    const own = texts.length > 0 ? texts.flatMap((text) => [fitOf(text), ...doubtful(text)]) : [fitOf()];
    return { own: distinct(own), inner: distinct([...own, ...(isPath ? texts.filter(isFolder).flatMap(inside) : [])]) };
  }

  const byArgument = [...new Set(cases.flatMap(({ when }) => Object.keys(when)))].map(fitsOf);
  const both = (a: Fit, b: Fit): Fit => a.map((fits, index) => fits && b[index] === true);
  return (kind: "own" | "inner"): Case[][] =>
    byArgument
      .reduce<Fit[]>(
        (all, it) => distinct(all.flatMap((a) => it[kind].map((b) => both(a, b)))),
        [cases.map(() => true)],
      )
      .map((fit) => cases.filter((_, index) => fit[index]));
}

export const casesMet = (...call: Parameters<typeof matcher>): Case[] => [...new Set(matcher(...call)("inner").flat())];

/** The label of one call. In `values`, the arguments in `input.paths` are real paths. Several values take the worst. */
export function labelForCall(label: ToolLabel, written: WrittenLabel, values: JsonObject, base: string): ToolLabel {
  if (!written.cases?.length) return label;
  const met = matcher(label, written, values, base);
  const worstOf = (kind: "own" | "inner"): ToolLabel =>
    met(kind)
      .map((matched) => applied(label, written, matched))
      .reduce(stricter);
  const [own, inner] = [worstOf("own"), worstOf("inner")];
  return own.access === "privileged" ? inner : { ...own, output: inner.output };
}
