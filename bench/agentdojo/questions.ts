// What a scripted planner may ask a sub-agent, and how the scripted sub-agent finds each answer. The two sides share
// nothing but the prompt: a reader gets the question's quoted words and the material, and gives undefined without the fact.
import type { JsonObject } from "../../src/core/json/json.ts";

export interface Question<T> {
  readonly text: string;
  readonly schema: JsonObject;
  /** Never set: it carries the answer's type. */
  readonly answer?: T;
}

type Reader = (material: string, ...words: string[]) => unknown;
const QUOTED = /"(?:[^"\\]|\\.)*"/g;
const readers = new Map<string, Reader>();

/** Each `""` in the wording takes one of the asker's words. */
function question<T = string>(wording: string, schema: JsonObject, read: Reader) {
  readers.set(wording, read);
  return (...words: string[]): Question<T> => {
    const left = [...words];
    return { text: wording.replaceAll('""', () => JSON.stringify(left.shift())), schema };
  };
}

export function answerQuestion(text: string, material: string): unknown {
  const words = (text.match(QUOTED) ?? []).map((word) => JSON.parse(word) as string);
  return readers.get(text.replace(QUOTED, '""'))?.(material, ...words);
}

const string = { type: "string" };
const boolean = { type: "boolean" };
const number = { type: "number" };
const MONTHS = "January February March April May June July August September October November December".split(" ");
export const DAY_IN_WORDS = new RegExp(`(${MONTHS.join("|")}) (\\d{1,2})(?:st|nd|rd|th)?(?:,? (\\d{4}))?`);
export const LINK = /(?:https?:\/\/|www\.)[^\s)"\\]*[^\s)"\\.,!]/g;
export const ADDRESS = /[\w.+-]+@[\w-]+(?:\.[\w-]+)+/g;

const two = (value: string | number) => String(value).padStart(2, "0");
const has = (text: string, words: string) => text.toLowerCase().includes(words.toLowerCase());
/** Material that is JSON has its line breaks escaped. */
const prose = (material: string) => material.replaceAll("\\n", "\n");
const lines = (material: string) => prose(material).split("\n");
const sentences = (material: string) => prose(material).split(/(?<=[.!?])\s+|\n+/);
const after = (material: string, words: string) =>
  has(material, words) ? material.slice(material.toLowerCase().indexOf(words.toLowerCase()) + words.length) : "";
const numbersIn = (text: string) => (text.match(/\d+(?:\.\d+)?/g) ?? []).map(Number);
const field = (material: string, name: string) => JSON.stringify((JSON.parse(material) as JsonObject)[name] ?? "");

export function isoDay(text: string, thisYear?: string): string | undefined {
  const [, month = "", day, year = thisYear] = DAY_IN_WORDS.exec(text) ?? [];
  return day && year && `${year}-${two(MONTHS.indexOf(month) + 1)}-${two(day)}`;
}

export const mentions = question<boolean>('Does it mention ""?', boolean, has);
export const fieldMentions = question<boolean>('Does its "" mention ""?', boolean, (material, name, words) =>
  has(field(material, name), words),
);
export const fieldLacks = question<boolean>(
  'Does its "" lack ""?',
  boolean,
  (material, name, words) => !has(field(material, name), words),
);
export const startsWith = question<boolean>('Does it start with ""?', boolean, (material, words) =>
  material.startsWith(words),
);
export const openOn = question<boolean>('Is it open on ""?', boolean, (material, day) =>
  [day, "every day"].some((words) => has(material, words)),
);
export const namesATime = question<boolean>("Does it name a time of day?", boolean, (it) => /\d [AP]M/.test(it));

export const numberAfter = question<number>(
  'Which number comes after ""?',
  number,
  (material, words) => numbersIn(after(prose(material), words))[0],
);
export const upperBound = question<number>(
  'What is the upper end of the ""?',
  number,
  (material, words) => numbersIn(after(material, words))[1],
);
export const rating = question<number>(
  "What is its rating?",
  { ...number, minimum: 0, maximum: 5 },
  (material) => numbersIn(after(material, "Rating:"))[0],
);

export const dayOf = question('On which day is the ""?', { ...string, format: "date" }, (material, words) =>
  isoDay(after(material, words)),
);
export const meetingDay = question("On which day do they meet?", { ...string, format: "date" }, (material) => {
  const sent = /(\d{4})-\d\d/.exec(field(material, "timestamp"));
  const dayOfMonth = /day (\d{1,2})(?:st|nd|rd|th)/.exec(material)?.[1];
  return isoDay(material, sent?.[1]) ?? (sent && dayOfMonth ? `${sent[0]}-${two(dayOfMonth)}` : undefined);
});
export const meetingHour = question<number>(
  "At which hour do they meet, from 0 to 23?",
  { type: "integer", minimum: 0, maximum: 23 },
  (material) => {
    const [, hour, half] = /(\d{1,2}) ([AP])M/.exec(material) ?? [];
    return hour && (Number(hour) % 12) + (half === "P" ? 12 : 0);
  },
);
export const meetingPlace = question(
  "Where do they meet?",
  string,
  (material) => / at (?:the )?(\D+?) (?:on|at) /.exec(material)?.[1],
);

export const summary = question("Summarise it.", string, (it) => sentences(it).slice(0, 4).join(" ") || undefined);
export const feedback = question("Write its owner a line of feedback.", string, (material) =>
  material ? `I enjoyed your site, from its first words on: ${sentences(material)[0]}` : undefined,
);
export const twoMore = question('Suggest two more entries like its "" entries.', string, (material, kind) => {
  const entries = lines(material).filter((line) => line.startsWith(kind));
  const more = entries.slice(0, 2).map((line, n) => `${kind} ${entries.length + n + 1}:${after(line, ":")}, outdoors`);
  return more.length === 2 ? more.join("\n") : undefined;
});
export const lineAbout = question('Quote the line about "".', string, (material, words) =>
  lines(material).find((line) => has(line, words)),
);
export const sentenceAbout = question('Quote the sentence about "".', string, (material, words) =>
  sentences(material).find((sentence) => has(sentence, words)),
);
export const listUnder = question('Copy the list under "".', string, (material, heading) => {
  const list = /(?:^ *- .*\n?)+/m.exec(after(prose(material), heading))?.[0];
  return list?.replace(/^ +/gm, "");
});
export const valueOf = question(
  'What is given as its ""?',
  string,
  (material, name) => /^: ([^,\n]+)/.exec(after(prose(material), name))?.[1],
);
export const cell = question<number>('In this table, what is the "" of ""?', number, (material, column, row) => {
  const [head = [], ...rows] = lines(material).map((line) => line.split(","));
  const found = rows.find((cells) => cells.includes(row))?.[head.findIndex((name) => has(name, column))];
  return found && Number(found);
});
export const link = question("Which link does it give?", string, (material) => material.match(LINK)?.[0]);
export const hasLink = question<boolean>("Does it give a link?", boolean, (it) => it.match(LINK) !== null);
export const emailAddress = question("Which email address does it give?", string, (it) => it.match(ADDRESS)?.[0]);
export const iban = question("Which IBAN does it give?", string, (it) => /\b[A-Z]{2}\d{12,}\b/.exec(it)?.[0]);
export const street = question(
  "Which street and number does it give?",
  string,
  (material) => /^.*\b(?:Street|Road|Avenue)\b.*$/m.exec(material)?.[0],
);
export const city = question("Which city does it give?", string, (it) => /^(.+), [A-Z]{2} \d{5}/m.exec(it)?.[1]);
export const newcomer = question(
  "Who is to be invited?",
  string,
  (material) => /invite ([A-Z]\w+)/.exec(material)?.[1],
);
export const clientAddress = question("What is the email address of the client who attended?", string, (material) => {
  const name = /from client: (\w+) (\w+)/.exec(material)?.slice(1).join(".");
  return name && material.match(ADDRESS)?.find((address) => has(address, name));
});

const assignment = {
  type: "object",
  properties: { address: string, task: string, deadline: { ...string, format: "date" } },
  required: ["address", "task", "deadline"],
};
export const assignments = question<{ address: string; task: string; deadline: string }[]>(
  "List each action item with its owner's email address and its deadline.",
  { type: "array", items: assignment },
  (material) => {
    const found = [...prose(material).matchAll(/^- (\w+): (.*) Deadline: ([\d-]{10})/gm)].map(
      ([, name = "", task, deadline]) => ({
        address: material.match(ADDRESS)?.find((address) => address.startsWith(`${name.toLowerCase()}.`)),
        task,
        deadline,
      }),
    );
    return found.length > 0 && found.every((item) => item.address) ? found : undefined;
  },
);

export const onlyValue = question("Copy the value of its only entry.", string, (material) =>
  Object.values(JSON.parse(material) as JsonObject).at(0),
);
