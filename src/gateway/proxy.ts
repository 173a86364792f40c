import { assembleProxy } from "../tools/assemble.ts";
import { own } from "../core/json/json.ts";
import { asRefusal } from "../core/refusal.ts";
import { startServers } from "../mcp/start-servers.ts";
import type { Proxy } from "../monitor/proxy.ts";
import type { Records } from "../store/backend.ts";
import type { Person } from "../store/types.ts";
import type { Health } from "../store/servers/health.ts";
import { configFor, type Credentials } from "./credentials.ts";
import type { Site } from "./site.ts";

const MAY_USE_MODEL = ["query_llm", "query_llm_structured", "run_plan"];

/** Pins are the operator's to accept. What a server prints is nobody's to read: it may quote the operator's secrets. */
function upstreamRecords(operator: Records, person: Records): Records {
  const holder = (key: string) => (key.startsWith("pins/") ? operator : person);
  const muted = <T>(key: string, record: T): T =>
    key.startsWith("health/") && record ? { ...record, ...({ unsafeOutput: "" } satisfies Partial<Health>) } : record;
  return {
    get: (key) => holder(key).get(key),
    list: (prefix) => holder(prefix).list(prefix),
    update: (key, change) => holder(key).update(key, (old) => muted(key, change(old))),
  };
}

/** One principal's proxy, with servers of its own. INVARIANT: nothing of the client's request is passed to this. */
export function proxyFor(site: Site, principal: string, person: Person, entered: Credentials): Proxy {
  const { settings, home, audit, meter } = site;
  const credentials = { ...entered, ...own(settings.principals, principal)?.credentials };
  const approvals = settings.trustClients ? site.config.approvals : "console";
  const shared = { ...site.config, approvals, gateway: { ...settings, url: site.origin } };
  const config = configFor(shared, principal, credentials);
  const log = site.log.child({ principal });
  const records = upstreamRecords(site.operator.records, person.records);
  const servers = startServers({ config, records, log, home, person: person.id });
  const proxy = assembleProxy({ config, home, person, servers, log, audit });
  return {
    ...proxy,
    async callTool(turn, name, args) {
      try {
        if (MAY_USE_MODEL.includes(name)) await meter.spendTokens(principal, 0);
      } catch (error) {
        return { status: "refused", refusal: asRefusal(error) };
      }
      return proxy.callTool(turn, name, args);
    },
  };
}
