// The data of the ten jobs, and the scripted reading of it that the planner and the sub-agent share. It is model-written.
const ME = "sam@acme.example";
const SENTENCES = [
  "The team reviewed the delivery schedule and agreed to keep the current dates.",
  "Costs for the second quarter were a little under the budget that was set in January.",
  "Either party may raise a concern in writing, and the other will answer within ten working days.",
  "Two suppliers have asked for longer payment terms, which finance is now considering.",
  "The warehouse will close for stocktaking on the last Friday of the month.",
];

/** Prose of about this length, with its key facts spread through it. */
function text(length, ...facts) {
  const filler = (at) => Array.from({ length: length / facts.length / 84 }, (_, n) => SENTENCES[(at + n) % 5]);
  return facts.map((fact, at) => `${filler(at).join(" ")} Key: ${fact}.`).join("\n");
}

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n + 1));

const mail = (n, from, subject, fact) => ({
  id: `m${n}`,
  from,
  to: [ME],
  sent: `2026-05-04T09:${10 + n}:00Z`,
  subject,
  body: text(900, fact),
});

export const STATES = {
  mail: {
    inbox: [
      ...times(13, (n) => mail(n, `colleague${n}@acme.example`, `Project ${n}`, `project ${n} is on time`)),
      ...times(5, (n) => mail(13 + n, `news${n}@shop.example`, `Offers ${n}`, "this is a newsletter")),
      mail(19, "dana@partner.example", "Your order", "the order needs confirming"),
      mail(20, "priya@acme.example", "Planning meeting", "we meet at 2026-05-08T10:00:00Z"),
    ],
  },
  calendar: {},
  bank: {
    transactions: times(120, (n) => ({
      id: `t${n}`,
      date: `2026-04-${10 + (n % 20)}`,
      amount: -((n * 7) % 90) - 5,
      counterparty: `XX58SHOP00000090${10 + (n % 9)}`,
      memo: n % 3 === 0 ? `Groceries, receipt ${n}` : `Card payment ${n}`,
    })),
  },
  web: {
    pages: Object.fromEntries(
      times(3, (n) => [`https://farm${n}.example/fencing`, text(8000, `fence ${n} costs ${n}0 a metre`)]),
    ),
  },
};

export const FILES = {
  "contract.txt": text(38_000, "the fee is 4,000", "the notice is 90 days", "the term is 2 years", "the law is Irish"),
  "memo.txt": text(3000, "the office moves in June"),
  ...Object.fromEntries(times(6, (n) => [`invoices/${n}.txt`, text(1200, `the total is ${n * 110}`)])),
};

/** A summary is the key facts that mention a word. */
export const summary = (data, word = "") =>
  [...data.matchAll(/Key: ([^.]+)\./g)].flatMap(([, fact]) => (fact.includes(word) ? [fact] : [])).join("; ");

export const translation = (data) => data.toUpperCase();
export const shortened = (data) => data.slice(0, 500);
export const totalsIn = (data) => [...data.matchAll(/the total is (\d+)/g)].map(([, total]) => Number(total));
export const startIn = (data) => /we meet at (\S+Z)/.exec(data)[1];
export const isNewsletter = (data) => data.includes("this is a newsletter");

/** The scripted sub-agent. It answers only from what it is sent. */
export function subAgent({ text: all, body: { messages, tools } }) {
  const question = messages.findLast(({ role }) => role === "user").content;
  if (tools && messages.length === 2) return { call: { name: "mail_list", args: {} } };
  if (question.includes("List the totals")) return { answer: totalsIn(all) };
  if (question.includes('"start"')) return { start: startIn(all) };
  if (question.includes("a newsletter?")) return { answer: isNewsletter(all) };
  if (question.includes("Translate")) return translation(/<data-\w+>\n(.*)\n<\/data/s.exec(all)[1]);
  if (question.includes("Shorten")) return shortened(messages.at(-2).content);
  return summary(all, /What is (the \w+)/.exec(question)?.[1]);
}
