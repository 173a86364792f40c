// Resources, prompts, completions, subscriptions and logs: the same steps as a tool call, with a label for the whole.
import { channelLabel, type Channel } from "../../policy/labels.ts";
import type { Config } from "../../policy/schema.ts";
import { asText, type JsonObject } from "../../core/json/json.ts";
import { isUntrusted, joinAll, UNKNOWN, withIntegrity, type Label } from "../../core/label.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import { labelled, type Args, type Labelled } from "../../core/value.ts";
import type { Entry } from "./listings.ts";
import { makeRelease } from "../release/release.ts";
import { answerOf, logMessage, type Answer, type Consulted, type LogMessage } from "./answers.ts";
import { UpstreamError, type Upstreams } from "../upstream-types.ts";
import type { UriOwners } from "./uri-owners.ts";
import { keepSource } from "../result/keep-source.ts";
import { fileAt } from "../marks/places.ts";
import type { Pass } from "../send.ts";
import type { Preparer } from "../resolve/prepare.ts";
import type { ServerLabels } from "./server-labels.ts";
import { traced } from "../trace.ts";
import type { Audit, Outcome, Scope, Turn } from "../types.ts";

export const LOG_LEVELS = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"] as const;
export type LogLevel = (typeof LOG_LEVELS)[number];

const LIST_KINDS = ["tools", "resources", "prompts"] as const;
export type ListKind = (typeof LIST_KINDS)[number];

/** A read changes nothing, but a server may fetch the URI or pass the arguments on: it is bounded and outward. */
const READ: ToolLabel = {
  access: "bounded",
  input: {
    integrity: "untrusted",
    args: {},
    confidentiality: "public",
    audience: ["uri"],
    unaddressed: "public",
    refers: [],
    picks: {},
  },
  output: { integrity: "untrusted", confidentiality: "private", fields: {} },
};

export interface Consultation {
  readonly server: string;
  readonly channel: Channel;
  readonly method: "resources/read" | "resources/subscribe" | "prompts/get" | "completion/complete";
  readonly args: Args;
}

export interface Listener {
  listChanged(kind: ListKind): void;
  /** `read` is called only for a message that someone wants. */
  logged(server: string, level: LogLevel, read: () => Promise<LogMessage>): void;
}

interface Parts {
  readonly config: Config;
  readonly upstreams: Upstreams;
  readonly serverLabels: ServerLabels;
  readonly uriOwners: UriOwners;
  readonly preparer: Preparer;
  readonly pass: Pass;
  readonly audit: Audit;
}

export function makeChannels({ config, upstreams, serverLabels, uriOwners, preparer, pass, audit }: Parts) {
  const release = makeRelease(config, audit);
  const subscriptions = new Set<{ readonly server: string; readonly uri: string; readonly onUpdate: () => void }>();

  function send(scope: Scope, { server, channel, method, args }: Consultation): Promise<Outcome<Consulted>> {
    return traced(audit, scope, `${server} ${method}`, async (trace) => {
      const uri = args["uri"] && asText(args["uri"].value);
      const file = uri === undefined ? undefined : fileAt(uri);
      const isDenied = file !== undefined && preparer.isProtected(file, "read");
      return pass<Consulted>(scope, trace, {
        server,
        method,
        args,
        label: isDenied ? { ...READ, denied: true } : READ,
        expected: async () => UNKNOWN,
        async labelled(reply, { passed }) {
          const mark = await (await serverLabels.marksAt(server))(uri);
          const stated = joinAll([channelLabel(config, server, channel), passed, mark]);
          const error = reply instanceof UpstreamError ? reply.unsafeBody : undefined;
          const label = error ? withIntegrity(stated, "untrusted") : stated;
          const data = labelled((error ?? reply) as JsonObject, label);
          Object.assign(trace, { result: label }, error && { error: "UPSTREAM_ERROR" });
          uriOwners.note(server, data.value, label, uri);
          return { data, mark, ...(error && { errorCode: error.code }) };
        },
        async attribute(result, _scope, passed) {
          const isSource = method === "resources/read" && !trace.error && isUntrusted(result.data.labels.label);
          if (!isSource) return result;
          const written = { output: { name: { kind: "resource", title: "{uri}" } } };
          const { data } = await keepSource(scope, result.data, {
            tool: server,
            written,
            args: { uri: uri ?? "" },
            passed,
          });
          return { ...result, data: { ...result.data, labels: data.labels } };
        },
      });
    });
  }

  /** The planner's own request. If it is `unattended`, one that would ask is refused. */
  async function consult(turn: Turn, what: Consultation, unattended?: boolean): Promise<Outcome<Answer>> {
    const progressFor = (label: Label) => release.progress(turn, label);
    const outcome = await send({ turn, caller: "planner", unattended, progressFor }, what);
    return outcome.status === "done" ? { status: "done", result: answerOf(release, turn, outcome.result) } : outcome;
  }

  function updated(server: string, { uri }: JsonObject): void {
    // A server may name a part of the resource that was subscribed to.
    const isWithin = (whole: string) => typeof uri === "string" && `${uri}/`.startsWith(whole.replace(/\/?$/, "/"));
    for (const it of subscriptions) if (it.server === server && isWithin(it.uri)) it.onUpdate();
  }

  return {
    consult,
    isShown: ({ label }: Entry) => release.passesWhole(label),
    subscriptionCount: () => subscriptions.size,

    /** INVARIANT: a subscriber learns that its resource changed, and nothing of what the server's notification says. */
    async subscribe(turn: Turn, server: string, target: Labelled, onUpdate: () => void) {
      const args = { uri: target };
      const outcome = await consult(turn, { server, channel: "resources", method: "resources/subscribe", args }, true);
      const uri = asText(target.value);
      const subscription = { server, uri, onUpdate };
      if (outcome.status === "done" && outcome.result.errorCode === undefined) subscriptions.add(subscription);
      function end(): void {
        if (!subscriptions.delete(subscription)) return;
        if ([...subscriptions].some((it) => it.server === server && it.uri === uri)) return;
        upstreams.request(server, "resources/unsubscribe", { uri }).catch(() => {});
      }
      return { outcome, end };
    },

    async setLogLevel(server: string, level: LogLevel): Promise<void> {
      const signal = AbortSignal.timeout(config.limits.startSeconds * 1000);
      await upstreams.request(server, "logging/setLevel", { level }, { signal }).catch(() => {});
    },

    /** INVARIANT: no notification is passed on. Those that are known are rebuilt, and the rest are dropped. */
    listen(listener: Listener): void {
      upstreams.onNotification((server, method, params) => {
        const kind = LIST_KINDS.find((it) => method === `notifications/${it}/list_changed`);
        if (kind) return listener.listChanged(kind);
        if (method === "notifications/resources/updated") return updated(server, params);
        const level = LOG_LEVELS.find((it) => it === params["level"]);
        if (method !== "notifications/message" || !level) return;
        const { logger, data = null } = params;
        const message = { logger: typeof logger === "string" ? logger : server, data };
        listener.logged(server, level, async () =>
          logMessage(release, message, await serverLabels.labelOfServer(server)),
        );
      });
    },
  };
}

export type Channels = ReturnType<typeof makeChannels>;
