import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "pino";
import type { Config } from "../../policy/schema.ts";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { own, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import type { Records } from "../../store/backend.ts";
import { Fault, type Connection, type Host } from "./connection.ts";
import { connectStdio } from "./stdio.ts";
import { supervise } from "./supervisor.ts";
import type { SuppliedClient } from "./supplied.ts";
import type { Relay, Upstreams, UpstreamState } from "../../monitor/upstream-types.ts";

export interface UpstreamsOptions {
  readonly config: Config;
  /** The person's own. Not touched until a server has answered, so it may still be opening. */
  readonly records: Records;
  readonly log: Logger;
  readonly home: string;
  /** Whose OAuth tokens to use, where one home serves several people. */
  readonly person?: string;
  /** Serves what an upstream asks outside any request. */
  readonly relay?: Relay;
  /** The connected client for each server whose `type` is `supplied`. */
  readonly clients?: Readonly<Record<string, SuppliedClient>>;
}

async function connect(host: Host, server: ServerConfig, options: UpstreamsOptions): Promise<Connection> {
  if (server.command !== undefined) return connectStdio(host, server.command, server);
  if (server.url !== undefined)
    return (await import("./remote.ts")).connectRemote(host, new URL(server.url), server, options);
  const client = own(options.clients, host.name);
  if (!client) throw new Fault("UPSTREAM_FAILED", 'has no "command", "url" or supplied client');
  return (await import("./supplied.ts")).connectSupplied(host, client);
}

/** Starts every server of the config at once, before it returns. */
export function makeUpstreams(options: UpstreamsOptions): Upstreams {
  const { config, records, log } = options;
  let outer = options.relay;
  let announceRelay = (): void => {};
  const relayIsSet = new Promise<void>((resolve) => (announceRelay = resolve));
  // Servers ask for roots as soon as they start, which is before the proxy has a client.
  const relay: Relay = async (server, method, ...rest) => {
    if (!outer) await Promise.race([relayIsSet, sleep(config.limits.startSeconds * 1000, undefined, { ref: false })]);
    if (outer) return outer(server, method, ...rest);
    if (method === "roots/list") return { roots: [] };
    throw new Refusal("NO_CLIENT", "No client is attached to the proxy.", "Ask during a call.");
  };
  const changeListeners = new Set<() => void>();
  const notificationListeners = new Set<(server: string, method: string, params: JsonObject) => void>();
  let states: readonly UpstreamState[] | undefined;

  /** Listeners run inside stream handlers, where a throw would end the process. */
  function tell<A extends unknown[]>(listeners: Set<(...args: A) => void>, ...args: A): void {
    for (const listener of listeners) {
      try {
        listener(...args);
      } catch {
        log.error("a listener to the upstreams failed");
      }
    }
  }

  const enabled = Object.entries(config.mcpServers).filter(([, server]) => !server.disabled);
  const supervisors = new Map(
    enabled.map(([name]) => [
      name,
      supervise({
        name,
        config,
        records,
        log,
        relay,
        connect: (host) => connect(host, config.mcpServers[name]!, options),
        onNotification: (method, params) => tell(notificationListeners, name, method, params),
        onChange() {
          states = undefined;
          tell(changeListeners);
        },
      }),
    ]),
  );
  const all = [...supervisors.values()];

  function listen<T>(listeners: Set<T>, listener: T): () => void {
    listeners.add(listener);
    return () => void listeners.delete(listener);
  }

  return {
    ready: Promise.all(all.map((it) => it.ready)).then(() => {}),
    servers: () => (states ??= all.map((it) => it.state())),
    request: (server, method, params, more) =>
      supervisors.get(server)?.request(method, params, more) ??
      Promise.reject(new Refusal("UPSTREAM_DOWN", "No such server is configured.", "Check `mcpServers`.")),
    setRelay(given) {
      outer = given;
      announceRelay();
    },
    rootsChanged: () => all.forEach((it) => it.rootsChanged()),
    onChange: (listener) => listen(changeListeners, listener),
    onNotification: (listener) => listen(notificationListeners, listener),
    close: () => Promise.all(all.map((it) => it.close())).then(() => {}),
  };
}
