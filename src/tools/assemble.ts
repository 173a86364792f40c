import type { Logger } from "pino";
import { makeAgent, type SdkModel } from "../agent/agent.ts";
import { protectedPaths } from "../policy/protected-paths.ts";
import type { Config } from "../policy/schema.ts";
import { makeMonitor } from "../monitor/monitor.ts";
import type { Servers } from "../monitor/servers.ts";
import type { Audit } from "../monitor/types.ts";
import type { PlanParts } from "../plan/parts.ts";
import { callAsPlanner, makeActionTools, makePlanTools, resultShape } from "../plan/tools.ts";
import type { Proxy } from "../monitor/proxy.ts";
import { makeRelease } from "../monitor/release/release.ts";
import { makeCheckCalls } from "./check-calls.ts";
import { makeReveal } from "./reveal.ts";
import { makeShow } from "./show.ts";
import { makeToolset } from "./toolset.ts";
import { makeViewHandle } from "./view-handle.ts";
import type { Person } from "../store/types.ts";
import { showToPerson } from "../monitor/release/show.ts";

export interface ProxyParts {
  readonly config: Config;
  readonly home: string;
  readonly person: Person;
  readonly servers: Servers;
  readonly log: Logger;
  readonly audit: Audit;
  /** Takes the place of the config's `model`. */
  readonly model?: SdkModel;
}

/** One person's proxy. Closing it ends its servers, and leaves the store open. */
export function assembleProxy({ config, home, person, servers, log, audit, model }: ProxyParts): Proxy {
  const monitor = makeMonitor({ config, person, servers, offLimits: protectedPaths(config, home), audit, log });
  const release = makeRelease(config, audit);
  const agent = makeAgent({ monitor, release, config, log, model });
  const parts: PlanParts = { monitor, release, agent, config, show: (...what) => showToPerson(monitor, ...what) };
  const general = [
    ...agent.tools,
    makeShow(monitor),
    makeViewHandle(monitor),
    makeReveal(monitor),
    makeCheckCalls(monitor),
    ...makePlanTools(parts),
  ];
  const toolset = makeToolset({
    monitor,
    ready: servers.ready,
    own: [...(config.mode === "actions" ? [] : general), ...makeActionTools(parts)],
    callServed: (...call) => callAsPlanner(parts, ...call),
    shapeOf: resultShape,
  });
  return { config, home, person, servers, monitor, log, ...toolset, close: () => servers.close() };
}
