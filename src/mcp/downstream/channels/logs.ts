import type { Json } from "../../../core/json/json.ts";
import { LOG_LEVELS, type Listener } from "../../../monitor/channels/requests.ts";
import { serversWith } from "../../../monitor/channels/listings.ts";
import type { Proxy } from "../../../monitor/proxy.ts";
import { fixed, type ForPlanner } from "../../../monitor/release/for-planner.ts";
import { merged } from "../../../monitor/release/wire-result.ts";
import { serverName } from "../../../monitor/release/words.ts";
import type { ContextKey } from "../../../store/types.ts";
import { perSecond } from "../rate-limit.ts";

const MAX_PER_SECOND = 100;

const rankOf = (level: Json): number => LOG_LEVELS.findIndex((it) => it === level);

export interface LogReader {
  readonly context: ContextKey;
  /** Undefined for a legacy client that has set none. It gets what may be shown, and no handles. */
  readonly level: Json | undefined;
  readonly send: (params: ForPlanner) => void;
}

/** Servers' log messages: as they are from a wholly trusted server, and as handles from any other. */
export function makeLogs(proxy: Proxy) {
  const { config, person, servers } = proxy;
  const readers = new Set<LogReader>();
  const budgets = new Map<string, () => boolean>();
  /** Per server, the lowest level that any reader has asked for. */
  const asked = new Map<string, number>();
  let queue: Promise<void> | undefined;

  async function pass(to: readonly LogReader[], ...[server, level, read]: Parameters<Listener["logged"]>) {
    const message = await read();
    let handle: ForPlanner<string> | undefined;
    for (const reader of to) {
      const whole = await message.whole({ person, context: reader.context });
      if (whole) reader.send(merged(whole, fixed({ level })));
      if (whole || reader.level === undefined) continue;
      handle ??= await message.handle({ person });
      reader.send(fixed({ level, logger: serverName(config, server), data: handle }));
    }
  }

  const receive: Listener["logged"] = (server, level, read) => {
    const to = [...readers].filter((reader) => rankOf(level) >= rankOf(reader.level ?? "debug"));
    const budget = budgets.get(server) ?? perSecond(MAX_PER_SECOND);
    budgets.set(server, budget);
    if (to.length === 0 || !budget()) return;
    const next = (queue ?? Promise.resolve())
      .then(() => pass(to, server, level, read))
      .catch(() => proxy.log.warn({ server }, "a log message could not be stored, and was dropped"))
      .finally(() => queue === next && (queue = undefined));
    queue = next;
  };

  return {
    receive,

    /** Returns a function that stops listening. */
    listen(reader: LogReader): () => void {
      readers.add(reader);
      return () => void readers.delete(reader);
    },

    /** Has the servers send at least this much. Each reader's own level is applied here. */
    async demand(wanted: Json): Promise<void> {
      const rank = rankOf(wanted);
      const level = LOG_LEVELS[rank];
      if (!level) return;
      await servers.ready;
      const quieter = serversWith(servers.states(), "logging").filter(
        ({ name }) => rank < (asked.get(name) ?? Infinity),
      );
      for (const { name } of quieter) asked.set(name, rank);
      await Promise.all(quieter.map(({ name }) => proxy.monitor.channels.setLogLevel(name, level)));
    },

    /** Settles when the messages received so far have gone out, so that none follows the result of its call. */
    pending: (): Promise<void> | undefined => queue,
  };
}
