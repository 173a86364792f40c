import { guardConnections, type Servers } from "../monitor/servers.ts";
import { makeUpstreams, type UpstreamsOptions } from "./upstream/upstreams.ts";

/** Starts every server of the config at once. */
export const startServers = (options: UpstreamsOptions): Servers => guardConnections(makeUpstreams(options));
