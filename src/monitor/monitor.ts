// The one way to a server.
import type { Logger } from "pino";
import type { ProtectedPaths } from "../policy/protected-paths.ts";
import type { Config } from "../policy/schema.ts";
import { mapValues, type JsonObject } from "../core/json/json.ts";
import { isUntrusted } from "../core/label.ts";
import { labelOfResult } from "../core/result/label.ts";
import { withOwnLink } from "../core/text/own-links.ts";
import type { Args } from "../core/value.ts";
import { isAskedAbout } from "./questions/inbox.ts";
import type { Person } from "../store/types.ts";
import type { UpstreamState } from "./upstream-types.ts";
import { withBounds } from "./bounds.ts";
import { makeChannels } from "./channels/requests.ts";
import { checkExact } from "./resolve/exact-numbers.ts";
import { ask } from "./gatekeeper.ts";
import { makeUriOwners } from "./channels/uri-owners.ts";
import { makeListings } from "./channels/listings.ts";
import { makePass } from "./send.ts";
import { withSoundPicks } from "./resolve/picks.ts";
import { declaredSchema, makePreparer } from "./resolve/prepare.ts";
import { notServed, servedTools } from "./served-tools.ts";
import { connectionsOf, type Servers } from "./servers.ts";
import { makeServerLabels } from "./channels/server-labels.ts";
import { toolCall } from "./tool-call.ts";
import { traced, UNDECLARED, type Trace } from "./trace.ts";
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

/** A planner that has read nothing untrusted cannot put hidden text in a name. */
const isOwnWord = ({ caller }: Scope, { context }: Trace, name: string): boolean =>
  caller === "planner" && context !== undefined && !isUntrusted(context) && /^[\w-]{1,64}$/.test(name);

export function makeMonitor({ config, person, servers, offLimits, audit, log }: MonitorParts): Monitor {
  const upstreams = connectionsOf(servers);
  const preparer = makePreparer(config, offLimits);
  const marks = person.resources;
  const serverLabels = makeServerLabels(config, upstreams, marks);
  const pass = makePass(config, upstreams, serverLabels);
  const uriOwners = makeUriOwners(upstreams, config.hidePrivate);
  let served: { from: readonly UpstreamState[]; tools: ReadonlyMap<string, ServedTool> } | undefined;

  function tools(): ReadonlyMap<string, ServedTool> {
    const from = servers.states();
    if (served?.from !== from) served = { from, tools: servedTools(config, from) };
    return served.tools;
  }

  async function call(scope: Scope, trace: Trace, name: string, given: Args): Promise<Outcome<LabelledResult>> {
    const tool = tools().get(name);
    if (!tool) throw notServed(name, servers.states());
    trace.tool = name;
    trace.nameOf = (it) => (isDeclared(tool, it) || isOwnWord(scope, trace, it) ? it : UNDECLARED);
    checkExact(given, scope.caller === "agent");
    const prepared = preparer.prepare(tool, (trace.args = given));
    const { audience } = prepared.label.input;
    const args = mapValues(prepared.args, (arg, it) => (audience.includes(it) ? withOwnLink(arg) : arg));
    const resolved = { ...prepared, args, label: withSoundPicks(tool, tools(), prepared) };
    const passage = toolCall(
      { config, person, preparer, serverLabels },
      tool,
      resolved,
      `${name}#${trace.id}`,
      scope.conditions,
    );
    const outcome = await pass(withBounds(scope, tool, resolved), trace, passage);
    if (outcome.status === "done") [trace.result, trace.error] = [labelOfResult(outcome.result), outcome.result.error];
    const whole = outcome.status === "done" && scope.caller === "planner" && outcome.result.verbatim;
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

    async consent(scope, tool, args, finding) {
      const isHeld = finding !== undefined || (await isAskedAbout(scope.turn.person, scope.turn.context, tool));
      if (!isHeld) return { status: "done", result: "allow" };
      return traced(audit, scope, tool, async (trace) => {
        const context = await scope.turn.person.contexts.get(scope.turn.context);
        Object.assign(trace, { args, context: context.label });
        return ask(scope, trace, { args, context }, finding ? [finding] : []);
      });
    },
  };
}
