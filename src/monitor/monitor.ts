// The one way to a server.
import type { Logger } from "pino";
import type { ProtectedPaths } from "../policy/protected-paths.ts";
import type { Config } from "../policy/schema.ts";
import { mapValues, type JsonObject } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { labelOfResult } from "../core/result/label.ts";
import { withOwnLink } from "../core/text/own-links.ts";
import type { Args } from "../core/value.ts";
import { makeRelease } from "./release/release.ts";
import { readsOf } from "../store/recent-reads.ts";
import type { Person } from "../store/types.ts";
import type { UpstreamState } from "./upstream-types.ts";
import { makeChannels } from "./channels/requests.ts";
import { checkExact } from "./resolve/exact-numbers.ts";
import { UNDECLARED } from "../explain/rule-words.ts";
import { useOfPath } from "./gate/folders.ts";
import { rememberLinksIn } from "./gate/links.ts";
import { passOwn } from "./gate/pass.ts";
import { makeUriOwners } from "./channels/uri-owners.ts";
import { makeListings } from "./channels/listings.ts";
import { makePass, requestOf, type Passage } from "./send.ts";
import { withOwnIds } from "./resolve/own-ids.ts";
import { withNamedPicks } from "./resolve/named-picks.ts";
import { withSoundPicks } from "./resolve/picks.ts";
import { declaredSchema, makePreparer } from "./resolve/prepare.ts";
import { notServed, servedTools } from "./served-tools.ts";
import { connectionsOf, type Servers } from "./servers.ts";
import { makeServerLabels } from "./channels/server-labels.ts";
import { toolCall } from "./tool-call.ts";
import { traced, type Trace } from "./trace.ts";
import type { Audit, LabelledResult, Monitor, Outcome, Scope, ServedTool } from "./types.ts";
import { makeValues } from "./resolve/handles.ts";

export interface MonitorParts {
  readonly config: Config;
  readonly person: Person;
  readonly servers: Servers;
  readonly offLimits: ProtectedPaths;
  readonly audit: Audit;
  readonly log: Logger;
}

function isDeclared(tool: ServedTool, argument: string): boolean {
  const { args, audience, refers } = tool.label.input;
  return (
    declaredSchema(tool, argument) !== undefined || [...Object.keys(args), ...audience, ...refers].includes(argument)
  );
}

export function makeMonitor({ config, person, servers, offLimits, audit, log }: MonitorParts): Monitor {
  const upstreams = connectionsOf(servers);
  const preparer = makePreparer(config, offLimits);
  const marks = person.resources;
  const serverLabels = makeServerLabels(config, upstreams, marks, makeRelease(config, audit));
  const pass = makePass(config, upstreams, serverLabels);
  const uriOwners = makeUriOwners(upstreams, config.hidePrivate);
  let served: { from: readonly UpstreamState[]; tools: ReadonlyMap<string, ServedTool> } | undefined;

  function tools(): ReadonlyMap<string, ServedTool> {
    const from = servers.states();
    if (served?.from !== from) served = { from, tools: servedTools(config, from) };
    return served.tools;
  }

  function servedAs(name: string): ServedTool {
    const tool = tools().get(name);
    if (!tool) throw notServed(name, servers.states());
    return tool;
  }

  /** The call as it will be decided and sent. `source` is how labels name its result. */
  function resolve(scope: Scope, tool: ServedTool, given: Args, source: string): Passage<LabelledResult> {
    checkExact(given, scope.caller === "agent");
    const prepared = preparer.prepare(tool, given);
    const { audience } = prepared.label.input;
    const args = mapValues(withOwnIds(config, tools(), tool, prepared), (arg, it) =>
      audience.includes(it) ? withOwnLink(arg) : arg,
    );
    const label = withNamedPicks(tool, withSoundPicks(tool, tools(), prepared), args, () => readsOf(scope.turn));
    const resolved = { ...prepared, args, label };
    return {
      isDeclared: (argument) => isDeclared(tool, argument),
      useOfPath: (argument) => useOfPath(tool.written, resolved.label, argument),
      ...toolCall({ config, person, preparer, serverLabels }, tool, resolved, source, scope.conditions),
    };
  }

  async function call(scope: Scope, trace: Trace, name: string, args: Args): Promise<Outcome<LabelledResult>> {
    const tool = servedAs(name);
    Object.assign(trace, { tool: name, args, nameOf: (it: string) => (isDeclared(tool, it) ? it : UNDECLARED) });
    const outcome = await pass(scope, trace, resolve(scope, tool, args, `${name}#${trace.id}`));
    if (outcome.status !== "done") return outcome;
    [trace.result, trace.error] = [labelOfResult(outcome.result), outcome.result.error];
    if (scope.caller !== "agent" && trace.context && isUntrusted(trace.context))
      await rememberLinksIn(scope.turn, outcome.result, args);
    const whole = scope.caller === "planner" && outcome.result.verbatim;
    if (whole) uriOwners.note(tool.server, whole.result as object as JsonObject, whole.label);
    return outcome;
  }

  return {
    config,
    audit,
    tools,
    ...makeValues(config),
    channels: makeChannels({ config, upstreams, serverLabels, uriOwners, preparer, pass, audit }),
    listings: makeListings({ config, upstreams, serverLabels, uriOwners, records: person.records, log }),
    setRelay: (relay) => upstreams.setRelay(serverLabels.relayTo(relay)),
    call: (scope, name, args) => traced(audit, scope, UNDECLARED, (trace) => call(scope, trace, name, args)),
    callOwn: (scope, request) => passOwn(config, audit, scope, request),
    describe: (scope, name, args) => requestOf(name, resolve(scope, servedAs(name), args, name)),
  };
}
