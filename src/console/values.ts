import { Hono } from "hono";
import * as z from "zod";
import { follow, parseHandle } from "../core/handles.ts";
import { asText, isList, isObject, own } from "../core/json/json.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import { readLayout, type Content } from "../monitor/release/answer-layout.ts";
import type { Person } from "../store/types.ts";
import { writeCsv } from "./answer/csv.ts";
import { openNotice, wholeText, type Opened } from "./answer/open.ts";
import { bodyOf, gone, parsed, type Signed } from "./guard.ts";
import { answerBehind, originsOf, sourceOf } from "./origins.ts";
import { partAtPosition, shownPart } from "./shown.ts";

const EXPIRED = "This value has expired, was forgotten or never existed.";

const byHandle = z.object({ handle: z.string() });
const sourced = z.object({
  sources: z.array(z.string()),
  doubts: z.array(z.string()).optional(),
  wasSent: z.boolean().optional(),
});
const position = z.object({
  at: z
    .string()
    .regex(/^(\d+(\.\d+)*)?$/)
    .default("")
    .transform((at) => (at ? at.split(".").map(Number) : [])),
  from: z.coerce.number().int().nonnegative().default(0),
});

async function find(person: Person, query: unknown): Promise<Labelled> {
  const { id, steps } = parseHandle(parsed(byHandle, query).handle);
  const stored = (await person.vault.get(id)) ?? gone(EXPIRED);
  return follow(id, steps, () => stored);
}

const noticeOf = async (person: Person, id: string) =>
  (await person.notices.list()).find((it) => it.id === id) ?? gone(EXPIRED);

/** All of a list of records, of which the page holds only a window. */
function csvOf(list: Labelled | undefined): { text: string } {
  const records = list && isList(list.value) ? list.value.filter(isObject) : gone("The value has no such list.");
  const columns = [...new Set(records.flatMap((it) => Object.keys(it)))];
  const cells = records.map((record) => columns.map((column) => own(record, column) ?? ""));
  return {
    text: writeCsv([columns, ...cells.map((row) => row.map((it) => (typeof it === "number" ? it : asText(it))))]),
  };
}

/** Hidden values and answers, for the person to read. Reading changes no label. */
export const valueRoutes = (home: string) =>
  new Hono<Signed>()
    .get("/value", async (c) => {
      const { at, from } = parsed(position, c.req.query());
      const item = await find(c.var.person, c.req.query());
      const shown = shownPart(item, at, from) ?? gone("The value has no such part.");
      return c.json<unknown>({ shown, label: labelOf(item.labels) } satisfies Opened);
    })
    .get("/text", async (c) => {
      const item = await find(c.var.person, c.req.query());
      return c.json(wholeText(item));
    })
    .get("/answers/:id", async (c) => {
      const { at, from } = parsed(position, c.req.query());
      const notice = await noticeOf(c.var.person, c.req.param("id"));
      return c.json<unknown>((await openNotice(c.var.person, notice, at, from)) ?? gone(EXPIRED));
    })
    .get("/csv", async (c) => {
      const { at } = parsed(position, c.req.query());
      return c.json(csvOf(partAtPosition(await find(c.var.person, c.req.query()), at)));
    })
    .get("/answers/:id/csv", async (c) => {
      const { at } = parsed(position, c.req.query());
      const { layout, value }: Content = await noticeOf(c.var.person, c.req.param("id"));
      const item = (await c.var.person.vault.get(layout ?? value)) ?? gone(EXPIRED);
      if (!layout) return c.json(csvOf(partAtPosition(item, at)));
      return c.json(csvOf(partAtPosition(readLayout(item).partAt(at[0] ?? 0).item, at.slice(1))));
    })
    .post("/origins", async (c) => {
      const [{ person }, label] = [c.var, await bodyOf(c, sourced)];
      const value = label.wasSent ? await answerBehind(home, person, label) : undefined;
      return c.json<unknown>(await originsOf(person, label, value));
    })
    .get("/sources/:id", async (c) => c.json((await sourceOf(home, c.var.person, c.req.param("id"))) ?? gone(EXPIRED)));
