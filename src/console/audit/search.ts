import type { Logged, Sieve } from "./read.ts";
import { describeEntry, duration, outcomeOf, OWN_WORDS, TIME_FORMATS } from "./wording.ts";

/** How the person's browser writes a time. */
export interface Clock {
  readonly locale?: string | undefined;
  readonly timeZone?: string | undefined;
}

const MINUTE = 60_000;
const DAY = 86_400_000;

/** A handle is looked for by its id, whatever braces or path it was copied with. */
const wordsIn = (search: string): string[] => [
  ...new Set(
    search
      .toLowerCase()
      .replace(/(?:\{\{ *)?\b(h_[a-z0-9]{8,})(?:[^{}]*\}\}|\S*)/g, " $1 ")
      .split(/[\s,·()"\\]+|:(?!\d)/)
      .filter(Boolean),
  ),
];

/** Finds the words of a search in an entry, as the page shows it. */
export function makeSearch(search: string, { locale, timeZone }: Clock) {
  const words = wordsIn(search);
  const formats = Object.values(TIME_FORMATS).map((style) => new Intl.DateTimeFormat(locale, { ...style, timeZone }));
  const written = (time: number) => formats.map((format) => format.format(time)).join(" ");
  const times = new Map<number, string>();
  const timeOf = (minute: number) => times.get(minute) ?? times.set(minute, written(minute * MINUTE)).get(minute);

  // The log does not hold the page's own words, a date's words or a rounded figure, so those cannot sieve its text.
  const dates = Array.from({ length: 13 }, (_, month) => written((month * 30.5 + 10) * DAY));
  const notLogged = [OWN_WORDS, ...dates].join(" ").toLowerCase();
  const isLogged = (word: string) => !notLogged.includes(word) && !/^\d/.test(word);
  const canSieve = words.length > 0 && words.every(isLogged);

  const sieve: Sieve = (text) => {
    const lower = canSieve ? text.toLowerCase() : "";
    return !canSieve || words.some((word) => lower.includes(word));
  };

  function foundIn(entry: Logged): string[] {
    if (words.length === 0) return [];
    const { id, run, tool, client, code, permit, handle, ms, time } = entry;
    const shown = [
      describeEntry(entry),
      describeEntry(entry, String),
      outcomeOf(entry),
      ms !== undefined && duration(ms),
      timeOf(Math.floor(time / MINUTE)),
    ];
    const text = [id, run, tool, client, code, permit, handle, ...shown].filter(Boolean).join(" ").toLowerCase();
    return words.filter((word) => text.includes(word));
  }
  return { count: words.length, sieve, foundIn };
}
