import { Hono } from "hono";
import * as z from "zod";
import type { Audit } from "../monitor/types.ts";
import { listAllowed, revokeAllowed } from "../monitor/questions/allowed.ts";
import type { ContextKey, Owner, Person } from "../store/types.ts";
import { listHealth } from "../store/servers/health.ts";
import { listPinChanges } from "../store/servers/pin-changes.ts";
import type { makeActivity } from "./audit/runs.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";
import { auditChange } from "../monitor/audit.ts";
import { isUntrusted } from "../core/label.ts";
import { stillCovered, whyUnshown } from "../explain/review.ts";
import { endorse, reviewOf, type Reviewed } from "../monitor/marks/review.ts";

export interface Review {
  /** `why` says why one cannot be endorsed here. */
  readonly items: readonly (Reviewed & { readonly why: string | undefined })[];
  readonly stillCovered: readonly string[];
}

type Activity = ReturnType<typeof makeActivity>;
export type State = Awaited<ReturnType<typeof stateOf>>;

const configsOf = (known: readonly { readonly config: string }[]) => [...new Set(known.map(({ config }) => config))];

async function stateOf({ person, powers }: Owner, activity: Activity) {
  const [contexts, health] = await Promise.all([person.contexts.list(), listHealth(person.records)]);
  return {
    contexts,
    allowed: await listAllowed({ person, powers }, configsOf([...contexts, ...health])),
    resources: (await person.resources.list()).map(({ resource, label }) => ({ resource, label })),
    pins: await listPinChanges(person.records),
    servers: health,
    spending: await activity.spending(person.id),
  };
}

const byId = z.object({ id: z.string() });
const byResource = z.object({ resource: z.string() });

/** What is remembered about a person, and the changes that only they may make. Each change is logged. */
export function stateRoutes(audit: Audit, activity: Activity) {
  const log = (person: Person, tool: string, { config = "", client = "" }: Partial<ContextKey>, permit?: string) => ({
    id: auditChange(audit, person, { tool, config, client, permit }),
  });

  return new Hono<Signed>()
    .get("/state", async (c) => c.json(await stateOf(c.var, activity)))
    .post("/contexts/reset", async (c) => {
      const [{ person }, { id }] = [c.var, await bodyOf(c, byId)];
      const found = (await person.contexts.list()).find((it) => it.id === id) ?? gone("There is no such context.");
      const { config, client, conversation } = found;
      await c.var.powers.resetContext(
        { config, client, ...(conversation !== undefined && { conversation }) },
        "console",
      );
      return c.json(log(person, "reset", found));
    })
    .post("/allowed/revoke", async (c) => {
      const [{ person }, { id }] = [c.var, await bodyOf(c, byId)];
      const configs = configsOf([...(await person.contexts.list()), ...(await listHealth(person.records))]);
      const revoked = (await revokeAllowed(c.var, configs, id)) ?? gone("That is used up, or has ended already.");
      return c.json(log(person, "revoke", revoked, id));
    })
    .get("/review", async (c) => {
      const { items, coveredBy } = await reviewOf(c.var.person, c.req.queries("resource"));
      const worded = items.map((it) => ({ ...it, why: whyUnshown(it) }));
      return c.json({ items: worded, stillCovered: coveredBy.map(stillCovered) } satisfies Review);
    })
    .post("/review/endorse", async (c) => {
      const { items } = await bodyOf(c, z.object({ items: z.array(byResource.extend({ seen: z.string() })).min(1) }));
      const kept = await endorse(c.var, items);
      const logged = kept.length < items.length && log(c.var.person, "clear_mark", {});
      if (kept.length > 0) return gone("Some of it has changed since it was shown, and stays marked. Review it again.");
      return c.json(logged);
    })
    .post("/resources/clear", async (c) => {
      const { resource } = await bodyOf(c, byResource);
      const marks = await c.var.person.resources.within(resource);
      if (marks.some(({ label }) => isUntrusted(label))) return gone("It holds untrusted text. Review it first.");
      if (!(await c.var.powers.clearMark(resource))) return gone("That resource has no mark.");
      return c.json(log(c.var.person, "clear_mark", {}));
    })
    .post("/pins/accept", async (c) => {
      const change = await bodyOf(c, byId.extend({ config: z.string(), server: z.string() }));
      if (!(await c.var.powers.acceptPin(change))) return gone("The server no longer offers that text.");
      return c.json(log(c.var.person, "accept_pin", { config: change.config }));
    });
}
