import type { Upstreams } from "./upstream-types.ts";

/** The running servers as the rest of the program knows them: with no way to send to one, or to hear what one says. */
export interface Servers extends Pick<Upstreams, "ready" | "onChange" | "rootsChanged" | "close"> {
  readonly states: Upstreams["servers"];
}

const connections = new WeakMap<Servers, Upstreams>();

/** Hands connections to the monitor, which alone can get them back from what this returns. */
export function guardConnections(upstreams: Upstreams): Servers {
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
