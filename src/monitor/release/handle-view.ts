import type { Monitor, Turn } from "../types.ts";
import { pinnedNamesFor } from "./pinned-names.ts";
import { makeRelease } from "./release.ts";
import { jsonResult, type Result } from "./words.ts";

/** The view of a stored value, under the labels that it was stored with. */
export async function viewOfHandle(monitor: Monitor, turn: Turn, handle: string): Promise<Result> {
  const { item, tool, ...stored } = await monitor.find(turn, handle);
  const request = {
    stored,
    isFromServer: item.labels.origin !== undefined,
    pinnedNames: pinnedNamesFor(monitor, tool),
  };
  return jsonResult(await makeRelease(monitor.config, monitor.audit).view(turn, item, request));
}
