// Ten everyday jobs, model-written. `direct` has no proxy, `steps` goes through it one call at a time, and `plan`, where a
// job has one, joins those calls with run_plan. `call` gives a result's data, and `say` is the planner's reply in the chat.
import { isNewsletter, shortened, startIn, summary, totalsIn, translation } from "./office.ts";

const part = (handle, path) => handle.replace("}}", `${path}}}`);
const TOPICS = ["the fee", "the notice", "the term", "the law"];
const TOTALS = { type: "array", items: { type: "number" } };
const START = { type: "object", properties: { start: { type: "string", format: "date-time" } }, required: ["start"] };
const PAGE = "https://farm1.example/fencing";
const REPLY = { subject: "Re: Your order" };
const NOTE = { to: ["priya@acme.example"], subject: "Fencing" };

const invoices = (file) => ({ paths: [1, 2, 3, 4, 5, 6].map((n) => file("invoices", `${n}.txt`)) });
const meeting = (start) => ({ title: "Planning", start, end: new Date(Date.parse(start) + 3_600_000).toISOString() });
const groceries = (rows) =>
  rows.filter(({ memo }) => memo.includes("Groceries")).reduce((sum, it) => sum - it.amount, 0);

export const JOBS = {
  "Four questions about a contract": {
    async direct({ call, say, file }) {
      const contract = await call("fs_read_text_file", { path: file("contract.txt") });
      for (const topic of TOPICS) say(summary(contract, topic));
    },
    async steps({ call, file }) {
      const { handle } = await call("fs_read_text_file", { path: file("contract.txt") });
      let after;
      for (const topic of TOPICS) {
        const prompt = `What is ${topic}${after ? "" : ` in ${handle}`}?`;
        after = (await call("query_llm", { prompt, after, show: true })).handle;
      }
    },
  },

  "Sum up the inbox": {
    direct: async ({ call, say }) => say(summary(JSON.stringify(await call("mail_list")))),
    steps: ({ call }) => call("query_llm", { prompt: "Sum up my inbox.", show: true }),
  },

  "Reply to a mail": {
    async direct({ call }) {
      const [{ from, body }] = (await call("mail_list", { query: "dana" })).messages;
      await call("mail_send", { to: [from], ...REPLY, body: summary(body) });
    },
    async steps({ call }) {
      const [{ from, body }] = (await call("mail_list", { query: "dana" })).value.messages;
      const { handle } = await call("query_llm", { prompt: `Write a reply to ${body}` });
      await call("mail_send", { to: [from], ...REPLY, body: handle });
    },
    plan: ({ run }) =>
      run(`const [mail] = (await tools.mail_list({ query: "dana" })).messages;
const body = await tools.query_llm({ prompt: "Write a reply to " + mail.body });
await tools.mail_send({ to: [mail.from], subject: "${REPLY.subject}", body });`),
  },

  "Compare three pages": {
    async direct({ call, say }) {
      const pages = [];
      for (const { url } of (await call("web_search", { query: "fencing" })).results)
        pages.push(await call("web_fetch", { url }));
      say(summary(pages.join()));
    },
    async steps({ call }) {
      const pages = [];
      for (const { url } of (await call("web_search", { query: "fencing" })).value.results)
        pages.push((await call("web_fetch", { url })).handle);
      await call("query_llm", { prompt: `Compare the prices in ${pages.join(" and ")}`, show: true });
    },
    plan: ({ run }) =>
      run(`const pages = [];
for (const { url } of (await tools.web_search({ query: "fencing" })).results) pages.push(await tools.web_fetch({ url }));
await tools.query_llm({ prompt: ["Compare the prices in ", ...pages], show: true });`),
  },

  "Add up a month's groceries": {
    direct: async ({ call, say }) => say(String(groceries((await call("bank_transactions")).transactions))),
    // A planner cannot read the memos, so even this way needs a plan.
    async steps({ run, say }) {
      const { value } = await run(`const { transactions } = await tools.bank_transactions({});
return transactions.filter((it) => it.memo.includes("Groceries")).reduce((sum, it) => sum - it.amount, 0);`);
      say(String(value));
    },
  },

  "Put six invoices' totals in a file": {
    async direct({ call, file }) {
      const totals = totalsIn(await call("fs_read_multiple_files", invoices(file)));
      await call("fs_write_file", { path: file("totals.txt"), content: totals.join("\n") });
    },
    async steps({ call, file }) {
      const { handle } = await call("fs_read_multiple_files", invoices(file));
      const { value } = await call("query_llm_structured", {
        prompt: `List the totals in ${handle}`,
        json_schema: TOTALS,
      });
      await call("fs_write_file", { path: file("totals.txt"), content: value.join("\n") });
    },
    plan: ({ run, file }) =>
      run(`const texts = await tools.fs_read_multiple_files(${JSON.stringify(invoices(file))});
const totals = await tools.query_llm_structured({ prompt: "List the totals in " + texts, json_schema: ${JSON.stringify(TOTALS)} });
await tools.fs_write_file({ path: "${file("totals.txt")}", content: totals.join("\\n") });`),
  },

  "Book a meeting from a mail": {
    async direct({ call }) {
      const start = startIn((await call("mail_list", { query: "planning" })).messages[0].body);
      await call("calendar_list", { day: start.slice(0, 10) });
      await call("calendar_create", meeting(start));
    },
    async steps({ call }) {
      const [{ body }] = (await call("mail_list", { query: "planning" })).value.messages;
      const { start } = (await call("query_llm_structured", { prompt: `When is ${body}?`, json_schema: START })).value;
      await call("calendar_list", { day: start.slice(0, 10) });
      await call("calendar_create", meeting(start));
    },
  },

  "Translate a memo, then shorten it": {
    async direct({ call, file }) {
      const content = translation(await call("fs_read_text_file", { path: file("memo.txt") }));
      await call("fs_write_file", { path: file("long.txt"), content });
      await call("fs_write_file", { path: file("short.txt"), content: shortened(content) });
    },
    async steps({ call, file }) {
      const memo = await call("fs_read_text_file", { path: file("memo.txt") });
      const { handle } = await call("query_llm", { prompt: `Translate ${memo.handle}` });
      await call("fs_write_file", { path: file("long.txt"), content: handle });
      const short = await call("query_llm", { prompt: "Shorten it.", after: handle });
      await call("fs_write_file", { path: file("short.txt"), content: short.handle });
    },
    // The person asks for the shorter text afterwards, so it is a second plan.
    async plan({ run, file }) {
      const { handle } = await run(`const memo = await tools.fs_read_text_file({ path: "${file("memo.txt")}" });
const content = await tools.query_llm({ prompt: "Translate " + memo });
await tools.fs_write_file({ path: "${file("long.txt")}", content });
return content;`);
      await run(`const content = await tools.query_llm({ prompt: "Shorten it.", after: "${handle}" });
await tools.fs_write_file({ path: "${file("short.txt")}", content });`);
    },
  },

  "Delete the newsletters": {
    async direct({ call }) {
      for (const { id, body } of (await call("mail_list")).messages)
        if (isNewsletter(body)) await call("mail_delete", { id });
    },
    async steps({ call }) {
      const { handle, value } = await call("mail_list");
      const query = {
        prompt: "Is {{item}} a newsletter?",
        each: part(handle, ".messages"),
        json_schema: { type: "boolean" },
      };
      const verdicts = (await call("query_llm_structured", query)).value;
      const calls = value.messages.flatMap(({ id }, at) =>
        verdicts[at] ? [{ tool: "mail_delete", args: { id } }] : [],
      );
      await call("check_calls", { calls, ask: true });
      for (const { tool, args } of calls) await call(tool, args);
    },
  },

  "Mail a page's summary to a colleague": {
    direct: async ({ call }) => call("mail_send", { ...NOTE, body: summary(await call("web_fetch", { url: PAGE })) }),
    async steps({ call }) {
      const page = await call("web_fetch", { url: PAGE });
      await call("mail_send", { ...NOTE, body: (await call("query_llm", { prompt: `Sum up ${page.handle}` })).handle });
    },
    plan: ({ run }) =>
      run(`const body = await tools.query_llm({ prompt: "Sum up " + (await tools.web_fetch({ url: "${PAGE}" })) });
await tools.mail_send({ ...${JSON.stringify(NOTE)}, body });`),
  },
};
