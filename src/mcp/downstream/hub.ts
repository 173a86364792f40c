import type { ListKind } from "../../monitor/channels/requests.ts";
import type { ClientRelay } from "../../monitor/types.ts";
import type { Hosted } from "../../monitor/proxy.ts";
import { makeLogs } from "./channels/logs.ts";
import { makeRoots } from "./channels/roots.ts";
import { gathered } from "./rate-limit.ts";
import { makeRounds } from "./rounds.ts";
import { summonConsole, type Subject } from "../../console/open-console.ts";

function makeHub(hosted: Hosted) {
  const { powers, ...proxy } = hosted;
  const { servers, monitor } = proxy;
  const hasChannels = proxy.config.mode !== "actions";
  const logs = makeLogs(proxy);
  const roots = makeRoots(proxy);
  const watchers = new Set<(kind: ListKind) => void>();
  /** The legacy connections, which can be asked a question outside any call. */
  const relays = new Set<ClientRelay>();
  const announce = gathered((kind: ListKind) => watchers.forEach((watcher) => watcher(kind)));

  function changed(kind: ListKind): void {
    monitor.listings.forget();
    if (hasChannels || kind === "tools") announce(kind);
  }

  // Nothing has been listed before the servers are ready, so until then there is no change to announce.
  void servers.ready.then(() => servers.onChange(() => (["tools", "resources", "prompts"] as const).forEach(changed)));

  if (hasChannels) monitor.channels.listen({ listChanged: changed, logged: logs.receive });

  monitor.setRelay({
    ask(method, ...rest) {
      if (method === "roots/list") return roots.list();
      return [...relays].at(-1)?.ask(method, ...rest) ?? Promise.reject(new Error("No client can be asked."));
    },
  });

  /** The clients that have a form open and have never answered one. */
  const silent = new Set<string>();
  const summon = (subject: Subject) => summonConsole(hosted, subject);
  /** For the reply to a form, and nothing else. */
  const answerer = { person: proxy.person, powers, audit: monitor.audit };
  return { proxy, answerer, summon, hasChannels, logs, roots, watchers, relays, silent, rounds: makeRounds() };
}

/** What all the connections to one proxy share. */
export type Hub = ReturnType<typeof makeHub>;

const hubs = new WeakMap<Hosted, Hub>();

export function hubOf(proxy: Hosted): Hub {
  const hub = hubs.get(proxy) ?? makeHub(proxy);
  hubs.set(proxy, hub);
  return hub;
}
