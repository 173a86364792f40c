import { Hono, type Context } from "hono";
import { setTimeout as pause } from "node:timers/promises";
import * as z from "zod";
import type { Audit } from "../monitor/types.ts";
import { callsOf } from "../explain/detail.ts";
import { waitingQuestions } from "../monitor/questions/inbox.ts";
import { digestOf } from "../store/ids.ts";
import { waitingForms, type WaitingForm } from "../store/server-questions.ts";
import type { Approval, Notice, Owner, Person } from "../store/types.ts";
import { explainAllowed, type Allowance } from "./audit/allowed.ts";
import { explainAll, type Explanation } from "./audit/explain.ts";
import { flowOf, MAX_NODES, type FlowNode } from "./audit/flow.ts";
import type { Logged } from "./audit/read.ts";
import { makeActivity } from "./audit/runs.ts";
import { traceOf } from "./audit/trace.ts";
import { bundleRoutes } from "./bundle.ts";
import { draftRoutes } from "./drafts.ts";
import { PERSON_HEADER } from "./frame-names.ts";
import { gone, guard, parsed, problem, reportError, secureHeaders, type Signed } from "./guard.ts";
import { modelRoutes } from "./model.ts";
import { pageFiles } from "./page-files.ts";
import { questionRoutes } from "./questions.ts";
import { queueRoutes } from "./queue.ts";
import { serverQuestionRoutes } from "./server-questions.ts";
import { setupRoutes, type OnGateway } from "./setup.ts";
import { stateRoutes } from "./state.ts";
import { valueRoutes } from "./values.ts";

export interface ConsoleOptions {
  /** The folder that holds the audit log. */
  readonly home: string;
  readonly audit: Audit;
  /** Where browsers reach the console. Requests that any other origin sends are refused. */
  readonly origin: string;
  /** Whose request this is. Everything but the empty page needs an answer. */
  readonly authenticate: (request: Request) => Promise<Owner | undefined>;
  /** What to tell someone who has no credential. */
  readonly signIn: string;
  /** Given by a gateway: how the sender of a request gets started. */
  readonly onGateway?: (request: Request) => Promise<OnGateway>;
}

export interface Inbox {
  readonly version: string;
  /** Unanswered, oldest first. */
  readonly approvals: readonly Approval[];
  readonly notices: readonly Notice[];
  /** Servers' own questions. */
  readonly forms: readonly WaitingForm[];
}

export interface RunDetail {
  readonly head: Logged;
  readonly entries: readonly Logged[];
  /** How many earlier entries were left out. */
  readonly left: number;
  readonly flow: readonly FlowNode[];
  /** The flow, or a label in it, was too large to name every source. */
  readonly isPartial: boolean;
  readonly explanations: readonly Explanation[];
  readonly allowances: readonly Allowance[];
}

const POLL_MS = 250;
/** Under the idle time-out of common reverse proxies. */
const HOLD_MS = 25_000;
const MAX_STEPS = 200;
/** As many as a label names. */
const MAX_SOURCES = 16;
const SOMEONE_ELSE = "This browser has since signed in as someone else, so nothing was changed. Reload this page.";

const count = z.coerce.number().int().nonnegative();
const runsQuery = z.object({
  search: z.string().max(1000).default(""),
  locale: z.string().optional(),
  timeZone: z.string().optional(),
  stopped: z.stringbool().default(false),
  skip: count.default(0),
});

async function inboxOf(person: Person): Promise<Inbox> {
  const approvals = await waitingQuestions(person);
  const notices = await person.notices.list();
  const forms = await waitingForms(person.records);
  const ids = [...forms, ...approvals, ...approvals.flatMap(callsOf), ...notices].map(({ id }) => id);
  return { version: digestOf(ids), approvals, notices, forms };
}

/** Other processes write to the store and tell nobody, so a change is found by looking. */
async function nextInbox(person: Person, after: string | undefined, signal: AbortSignal): Promise<Inbox> {
  for (const until = performance.now() + HOLD_MS; ;) {
    const inbox = await inboxOf(person);
    if (inbox.version !== after || performance.now() > until) return inbox;
    // An open page must not keep a proxy alive after its client has gone.
    await pause(POLL_MS, undefined, { ref: false });
    if (signal.aborted) return inbox;
  }
}

async function detailOf(home: string, person: Person, id: string): Promise<RunDetail> {
  const trace = await traceOf(home, person.id, id);
  const last = trace?.own.at(-1);
  if (!trace || !last) return gone("The audit log does not mention this call.");
  const flow = flowOf(trace);
  const labels = trace.own.flatMap(({ result, args = {} }) => [result, ...Object.values(args)]);
  return {
    head: trace.own.find((entry) => entry.id === entry.run && entry.event === "call") ?? last,
    entries: trace.own.slice(-MAX_STEPS),
    left: Math.max(0, trace.own.length - MAX_STEPS),
    flow,
    isPartial: flow.length === MAX_NODES || labels.some((it) => it && it.sources.length >= MAX_SOURCES),
    allowances: explainAllowed(trace.own),
    explanations: explainAll(trace.own),
  };
}

/** The page and its API. The page's paths are relative, so it can be mounted at any address that ends in a slash. */
export function consoleApp({ home, audit, origin, authenticate, signIn, onGateway }: ConsoleOptions): Hono {
  const activity = makeActivity(home);
  const api = new Hono<Signed>()
    .use(guard(origin), async (c, next) => {
      const owner = await authenticate(c.req.raw);
      if (!owner) return problem(c, 401, signIn);
      const { person, powers } = owner;
      // A gateway's tabs share one cookie, so a page sends back whom it was first answered for.
      const whose = digestOf(person.id);
      if ((c.req.header(PERSON_HEADER) ?? whose) !== whose) return problem(c, 401, SOMEONE_ELSE);
      c.header(PERSON_HEADER, whose);
      c.set("person", person);
      c.set("powers", powers);
      return next();
    })
    .get("/inbox", async (c) => c.json(await nextInbox(c.var.person, c.req.query("after"), c.req.raw.signal)))
    .get("/runs", async (c) => c.json(await activity.runs(c.var.person.id, parsed(runsQuery, c.req.query()))))
    .get("/runs/:id", async (c) => c.json(await detailOf(home, c.var.person, c.req.param("id"))))
    .route("/", valueRoutes(home))
    .route("/", setupRoutes(onGateway))
    .route("/", bundleRoutes(home, audit))
    .route("/", modelRoutes())
    .route("/", questionRoutes(audit))
    .route("/", serverQuestionRoutes())
    .route("/", queueRoutes(home))
    .route("/", draftRoutes(audit))
    .route("/", stateRoutes(audit, activity));

  const file = (type: string, text: string) => (c: Context) =>
    c.body(text, 200, { "content-type": `text/${type}; charset=utf-8` });
  return new Hono()
    .onError(reportError)
    .get("/", secureHeaders, file("html", pageFiles.html))
    .get("/console.css", secureHeaders, file("css", pageFiles.css))
    .get("/console.js", secureHeaders, file("javascript", pageFiles.javascript))
    .route("/api", api);
}
