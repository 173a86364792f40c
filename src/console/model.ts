import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import * as z from "zod";
import type { Adoption, Standing } from "../agent/choice/adopt.ts";
import { Problem } from "../core/problem.ts";
import { bodyOf, gone, problem, type Signed } from "./guard.ts";

export interface ModelState {
  /** False on a gateway, whose model is its operator's. */
  readonly mayChoose: boolean;
  readonly saved?: Standing;
  readonly working?: { readonly step: string; readonly percent: number };
  readonly outcome?: { readonly isOk: boolean; readonly text: string };
}

export type ModelOffers = readonly { readonly title: string; readonly goesTo: string; readonly hasKey: boolean }[];

const text = z.string().trim().optional();
const choice = z.union([
  z.strictObject({ offer: z.string(), copiesKey: z.boolean().optional() }),
  z.strictObject({ provider: z.string(), name: text, baseURL: text, apiKey: text }),
]);

const adopting = () => import("../agent/choice/adopt.ts");
const offers = async () => (await import("../agent/choice/offers.ts")).findOffers();
const wordsOf = (error: unknown) =>
  error instanceof Problem ? `${error.message} ${error.next}` : (error as Error).message;

async function plan(body: z.infer<typeof choice>) {
  const { choiceOf, planAdoption, withKey } = await adopting();
  if ("provider" in body) return planAdoption(choiceOf(body));
  const offer = (await offers()).find(({ title }) => title === body.offer) ?? gone("That model is no longer on offer.");
  return planAdoption(body.copiesKey ? withKey(offer.model) : offer.model, { saves: !offer.isForConfig });
}

/** The person's model for all their configs. Choosing one is their consent to its download. */
export function modelRoutes(): Hono<Signed> {
  let job: Pick<ModelState, "working" | "outcome"> = {};
  let running: AbortController | undefined;

  function start(adoption: Adoption): void {
    const { signal } = (running = new AbortController());
    // A cancelled job reports nothing more, since another may have taken its place.
    const end = (isOk: boolean, words: string) => {
      if (!signal.aborted) job = { outcome: { isOk, text: words } };
    };
    const onProgress = (step: string, done: number, total: number) => {
      // This ends a download.
      signal.throwIfAborted();
      job = { working: { step, percent: Math.floor((100 * done) / total) } };
    };
    onProgress("Starting", 0, 1);
    adoption.run(onProgress, signal).then(
      (words) => end(true, [words, adoption.warning].filter(Boolean).join(" ")),
      (error: unknown) => end(false, wordsOf(error)),
    );
  }

  return new Hono<Signed>()
    .get("/model", async (c) => {
      if (c.var.person.id !== "local") return c.json<ModelState>({ mayChoose: false });
      const { savedStanding } = await adopting();
      try {
        return c.json<ModelState>({ mayChoose: true, saved: savedStanding(), ...job });
      } catch (error) {
        return c.json<ModelState>({ mayChoose: true, outcome: { isOk: false, text: wordsOf(error) }, ...job });
      }
    })
    .use("/model/*", async (c, next) =>
      c.var.person.id === "local" ? next() : problem(c, 403, "A gateway's model is set in its config."),
    )
    .get("/model/offers", async (c) =>
      c.json<ModelOffers>(
        (await offers()).map(({ title, goesTo, model }) => ({ title, goesTo, hasKey: !!model.apiKey })),
      ),
    )
    .post("/model/choose", async (c) => {
      const adoption = await plan(await bodyOf(c, choice));
      if (job.working) throw new HTTPException(409, { message: "Another model is being set up." });
      start(adoption);
      return c.json({});
    })
    .post("/model/cancel", (c) => {
      if (!job.working) return gone("It has ended already.");
      running?.abort();
      job = { outcome: { isOk: true, text: "You cancelled the new choice, so it was not saved." } };
      return c.json({});
    })
    .post("/model/remove", async (c) => {
      (await adopting()).forgetChoice();
      job = { working: job.working };
      return c.json({});
    });
}
