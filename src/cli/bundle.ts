// `serve --bundle`: how Claude Desktop's bundle starts.
import { loadConfig, parseConfig } from "../policy/load.ts";
import { homeFolder } from "../policy/places.ts";
import type { Config } from "../policy/schema.ts";
import { summonConsole } from "../console/open-console.ts";
import type { Hosted } from "../monitor/proxy.ts";
import { BUNDLE_RECORDS, bundleConfigPath, servedBy } from "../setup/bundle.ts";

export interface BundleStart {
  readonly config: Config;
  /** Lets the console offer the move, and opens it if there is need. Returns what withdraws the offer. */
  announce(proxy: Hosted): Promise<() => Promise<unknown>>;
}

/** `chosen` is the bundle's Config file setting, which is empty unless the person wrote a config of their own. */
export function startBundle(chosen: string | undefined): BundleStart {
  const server = chosen ? undefined : servedBy(homeFolder());
  const file = chosen || bundleConfigPath();
  return {
    config: chosen || server === "bundle" ? loadConfig(file) : parseConfig({ mcpServers: {} }, file),
    async announce(proxy) {
      const record = (pid?: number) => proxy.person.records.update(BUNDLE_RECORDS + process.pid, () => pid);
      if (!chosen) await record(process.pid);
      if (server === "nobody" || process.env["SHEEPFOLD_OPEN_CONSOLE"] === "true")
        void summonConsole(proxy, { page: "state" });
      return () => record();
    },
  };
}
