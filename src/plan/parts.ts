import type { Agent } from "../agent/agent.ts";
import type { Config } from "../policy/schema.ts";
import type { Labelled } from "../core/value.ts";
import type { Monitor, Reply, Turn } from "../monitor/types.ts";
import type { Release } from "../monitor/release/release.ts";

/** What plans and actions are given of the proxy. */
export interface PlanParts {
  readonly monitor: Monitor;
  readonly release: Release;
  readonly agent: Agent;
  readonly config: Config;
  /** Puts a value before the person alone, as the `show` tool does. The reply says nothing about the value. */
  readonly show: (turn: Turn, tool: string, content: Labelled) => Promise<Reply>;
}
