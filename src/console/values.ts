import { Hono } from "hono";
import * as z from "zod";
import { follow, parseHandle } from "../core/handles.ts";
import { labelOf, type Labelled } from "../core/value.ts";
import type { Person } from "../store/types.ts";
import { openNotice, wholeText, type Opened } from "./answer/open.ts";
import { sourceOf } from "./audit/source.ts";
import { gone, parsed, type Signed } from "./guard.ts";
import { shownPart } from "./shown.ts";

const EXPIRED = "This value has expired, was forgotten or never existed.";

const byHandle = z.object({ handle: z.string() });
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
      const notice = (await c.var.person.notices.list()).find(({ id }) => id === c.req.param("id"));
      return c.json<unknown>((notice && (await openNotice(c.var.person, notice, at, from))) ?? gone(EXPIRED));
    })
    .get("/sources/:call", async (c) =>
      c.json(
        (await sourceOf(home, c.var.person.id, c.req.param("call"))) ??
          gone("The audit log does not mention this call."),
      ),
    );
