import type { Config } from "../../policy/schema.ts";
import { standing } from "../../policy/versions.ts";
import { own } from "../../core/json/json.ts";
import type { UpstreamState } from "../../monitor/upstream-types.ts";
import { listed, warn, type Check } from "../doctor/report.ts";

export function checkVersion(config: Config, { name, version }: UpstreamState): Check[] {
  const pack = own(config.packs, name);
  const written = pack?.reports ?? pack?.version;
  if (!pack || !written) return [];
  const how = standing(pack, version);
  if (how === "same") return [];
  const says = how === "unknown" ? "gives no plain version" : `says that it is version ${version}`;
  const stricter = how === "newer" ? [] : Object.keys(pack.older ?? {});
  const effect =
    stricter.length > 0
      ? `Until you update it, a stricter label applies to ${listed(stricter)}.`
      : "Its tools may not do what their labels say.";
  return [warn(`${name} ${says}, and its pack was written from one that says ${written}. ${effect}`)];
}
