import type { Upstreams } from "./upstream-types.ts";
import { makeUpstreams, type UpstreamsOptions } from "../mcp/upstream/upstreams.ts";

/** The running servers as the rest of the program knows them: with no way to send to one, or to hear what one says. */
export interface Servers extends Pick<Upstreams, "ready" | "onChange" | "rootsChanged" | "close"> {
  readonly states: Upstreams["servers"];
}

const connections = new WeakMap<Servers, Upstreams>();

/** Starts every server of the config at once. */
export function startServers(options: UpstreamsOptions): Servers {
  const upstreams = makeUpstreams(options);
  const servers: Servers = {
    ready: upstreams.ready,
    states: () => upstreams.servers(),
    onChange: (listener) => upstreams.onChange(listener),
    rootsChanged: () => upstreams.rootsChanged(),
    close: () => upstreams.close(),
  };
  connections.set(servers, upstreams);
  return servers;
}

/** INVARIANT: no file outside this folder imports this. */
export const connectionsOf = (servers: Servers): Upstreams => connections.get(servers) as Upstreams;
