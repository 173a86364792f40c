// Regular expressions, run by RE2JS in time that is linear in the text.
import { LRUCache } from "lru-cache";
import { RE2JS } from "re2js";
import { overLimit } from "../runtime/budget.ts";
import { contentOf, taintOf, toText } from "../runtime/convert.ts";
import { Thrown } from "../runtime/errors.ts";
import { makeDict, makeList, type Machine } from "../runtime/machine.ts";
import { CLEAN, join, picked, type Taint } from "../runtime/taint.ts";
import { holds, Pattern, uncertain, Value, type Native } from "../runtime/values.ts";
import { arg, derived, type Methods } from "./host.ts";
import { words } from "../../core/for-planner.ts";

const MAX_PATTERN_LENGTH = 2000;
const MAX_PROGRAM_SIZE = 10_000;
/** One search cannot pause, so the text's length times the pattern's size is bounded. */
const MAX_SEARCH_WORK = 64_000_000;
const SLOW_SEARCH_WORK = 4096;

const SPACES = "\\t-\\r \\u00a0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000\\ufeff";
const FLAGS = { i: RE2JS.CASE_INSENSITIVE, m: RE2JS.MULTILINE, s: RE2JS.DOTALL };

/** RE2's `\s` and `.` know fewer spaces and line ends than JavaScript's, and mail is full of both. */
function widen(source: string, dotAll: boolean): string {
  return source.replace(/\[(?:\\.|[^\]\\])*\]|\\.|\./gs, (token) => {
    if (token === ".") return dotAll ? token : "[^\\n\\r\\u2028\\u2029]";
    if (token === "\\s" || token === "\\S") return `[${token === "\\S" ? "^" : ""}${SPACES}]`;
    return token.startsWith("[") ? token.replace(/\\./gs, (escape) => (escape === "\\s" ? SPACES : escape)) : token;
  });
}

const compiled = new LRUCache<string, RE2JS>({ max: 32 });

/** Undefined for a pattern that is invalid, too large, or not linear. */
export function compilePattern(source: string, flags: string): RE2JS | undefined {
  if (source.length > MAX_PATTERN_LENGTH || !/^[gimsu]{0,5}$/.test(flags)) return undefined;
  const known = compiled.get(`${flags}/${source}`);
  if (known) return known;
  const bits = Object.entries(FLAGS).reduce((all, [flag, bit]) => (flags.includes(flag) ? all | bit : all), 0);
  try {
    const translated = RE2JS.translateRegExp(widen(source, flags.includes("s")));
    const pattern = RE2JS.compile(translated, /\(\?<[=!]/.test(source) ? bits | RE2JS.LOOKBEHINDS : bits);
    if (pattern.programSize() > MAX_PROGRAM_SIZE) return undefined;
    compiled.set(`${flags}/${source}`, pattern);
    return pattern;
  } catch {
    return undefined;
  }
}

export function patternLiteral(m: Machine, source: string, flags: string, taint: Taint = CLEAN): Value<Pattern> {
  m.flow.mayFail(taint);
  const program = compilePattern(source, flags);
  if (!program) throw new Thrown("PLAN_PARSE_ERROR");
  const pattern = new Pattern(m.flow.era, program, source, flags);
  pattern.shape = taint;
  return new Value(pattern);
}

export function makePattern(m: Machine, args: Value[]): Value<Pattern> {
  const [from, given] = [arg(args, 0), arg(args, 1)];
  const source = holds(from, Pattern) ? new Value(from.raw.text, contentOf(m, from)) : toText(m, from);
  const inherited = holds(from, Pattern) ? from.raw.flags : "";
  const flags = given.raw === undefined ? new Value(inherited, given.taint) : toText(m, given);
  m.budget.spend(200);
  return patternLiteral(m, source.raw, flags.raw, taintOf([source, flags]));
}

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The whole match, then each group. */
  readonly texts: readonly (string | undefined)[];
  readonly groups?: Readonly<Record<string, string | undefined>>;
}

/** Finds the first match at or after a place. */
export type Finder = (from: number) => Match | undefined;

export function finder(m: Machine, { compiled: program }: Pattern, text: string): Finder {
  const size = program.programSize();
  const work = text.length * size;
  if (work > MAX_SEARCH_WORK)
    throw overLimit("PLAN_STEP_LIMIT", words`matched too large a pattern against too long a text`);
  m.budget.spend(10);
  const matcher = program.matcher(text);
  const names = Object.entries(program.namedGroups());
  return (from) => {
    if (!(from <= text.length)) return undefined;
    const start = Math.max(0, from);
    const isFound = matcher.find(start);
    m.budget.scan(((isFound ? matcher.end() : text.length) - start) * size);
    // It may have read far past the match.
    if (work > SLOW_SEARCH_WORK) m.budget.checkSoon();
    if (!isFound) return undefined;
    const texts = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => matcher.group(group) ?? undefined);
    const groups = names.length > 0 ? Object.fromEntries(names.map(([name, at]) => [name, texts[at]])) : undefined;
    return { start: matcher.start(), end: matcher.end(), texts, groups };
  };
}

/** The label of text that a pattern takes from a string. */
export const matchTaint = (m: Machine, pattern: Value<Pattern>, text: Value): Taint =>
  derived(m, "", [text, new Value(null, contentOf(m, pattern))]).taint;

export function groupsOf(m: Machine, { groups }: Match, taint: Taint): Value {
  if (!groups) return new Value(undefined, taint);
  const made = makeDict(m);
  for (const [name, text] of Object.entries(groups)) made.raw.set(name, new Value(text, taint), taint);
  return made.through(picked(taint));
}

export function matchValue(m: Machine, match: Match | undefined, taint: Taint): Value {
  if (!match) return uncertain(null, taint);
  const texts = match.texts.map((text) => new Value(text, taint));
  const list = makeList(m, texts);
  list.raw.extras = new Map(
    Object.entries({ index: new Value(match.start, taint), groups: groupsOf(m, match, taint) }),
  );
  return uncertain(list.raw, taint);
}

/** One search, which moves a global pattern along its text. */
function advance(m: Machine, args: Value[], self: Value<Pattern>): [Match | undefined, Value[]] {
  const pattern = self.raw;
  const text = toText(m, arg(args, 0));
  const from = [text, new Value(null, contentOf(m, self))];
  if (!pattern.flags.includes("g")) return [finder(m, pattern, text.raw)(0), from];
  const match = finder(m, pattern, text.raw)(pattern.lastIndex);
  pattern.lastIndex = match?.end ?? 0;
  m.flow.cursors = join(join(m.flow.cursors, m.flow.pc), picked(taintOf(from)));
  return [match, [...from, new Value(null, m.flow.cursors)]];
}

const test: Native<Pattern> = (m, args, self) => {
  const [match, from] = advance(m, args, self);
  return derived(m, match !== undefined, from);
};

const exec: Native<Pattern> = (m, args, self) => {
  const [match, from] = advance(m, args, self);
  return matchValue(m, match, derived(m, "", from).taint);
};

export const patternMethods: Methods<Pattern> = { test, exec };
