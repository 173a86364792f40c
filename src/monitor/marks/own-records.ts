// A label's `trustedIf` holds only as far as all that has been written to its server through the proxy is trusted.
import type { Config } from "../../policy/schema.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { own } from "../../core/json/json.ts";
import { join, type Label } from "../../core/label.ts";
import type { Resources } from "../../store/types.ts";
import type { Cleared } from "../send.ts";
import type { ServedTool } from "../types.ts";

const markOf = (server: string): string => `own:${server}`;

const hasOwnRecords = ({ output }: WrittenLabel): boolean =>
  Object.values(output?.fields ?? {}).some(({ trustedIf }) => trustedIf !== undefined);

/** For every call with effects, since a label's `writes` may be missing or too narrow. */
export async function markOwnRecords(config: Config, marks: Resources, server: string, call: Cleared): Promise<void> {
  const labels = [own(config.packs, server)?.tools, own(config.labels, server)].flatMap((it) =>
    Object.values(it ?? {}),
  );
  if (labels.some(hasOwnRecords))
    await marks.mark(markOf(server), { ...join(call.passed, call.control), readers: null });
}

/** To be looked up after the request, as any mark is. */
export const writtenTo = async (marks: Resources, { server, written }: ServedTool): Promise<Label | undefined> =>
  hasOwnRecords(written) ? marks.labelOf(markOf(server)) : undefined;
