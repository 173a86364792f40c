import type { Logger } from "pino";
import type { Config } from "../policy/schema.ts";
import type { JsonObject } from "../core/json/json.ts";
import type { Servers } from "./servers.ts";
import type { Monitor, Outcome, Reply, Turn } from "./types.ts";
import type { ForPlanner } from "./release/for-planner.ts";
import type { Owner, Person } from "../store/types.ts";
import type { ToolDefinition } from "./upstream-types.ts";

/** One person's running proxy, without a transport. tools/assemble.ts makes it; stdio, HTTP and the library serve it. */
export interface Proxy {
  readonly config: Config;
  /** The folder that holds the store and the logs. */
  readonly home: string;
  readonly person: Person;
  readonly servers: Servers;
  readonly monitor: Monitor;
  /** For the operator: never content. */
  readonly log: Logger;
  /** What the client is offered: upstream tools renamed and widened, then the proxy's own. Waits for the start. */
  listTools(): Promise<readonly ForPlanner<ToolDefinition>[]>;
  /** One attempt at a call by the planner. Never throws. After a pending outcome is answered, call it again. */
  callTool(turn: Turn, name: string, args: JsonObject): Promise<Outcome<Reply>>;
  close(): Promise<void>;
}

/** A proxy as its host holds it. The host gives the powers to the console and the forms, and to no tool. */
export type Hosted = Proxy & Owner;
