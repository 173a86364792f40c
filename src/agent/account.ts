import type { JsonObject } from "../core/json/json.ts";
import { join, steeredBy, TRUSTED, type Label } from "../core/label.ts";
import { asRefusal } from "../core/refusal.ts";
import { labelled, type Labelled } from "../core/value.ts";
import { TooLong } from "./failures.ts";

export type Account = ReturnType<typeof makeAccount>;

/**
 * What the planner may learn about how a query went. INVARIANT: only names of offered tools, in the order in which they
 * were offered, the proxy's own codes, and numbers. Hidden text picked them, so they are labelled as an enum's answer is.
 */
export function makeAccount() {
  let label = TRUSTED;
  let offered: readonly string[] = [];
  let [isBrowsing, hasFailedCall] = [false, false];
  let longest: TooLong | undefined;
  const used = new Set<string>();
  const failures: string[] = [];

  return {
    offer(names: readonly string[], hasOutward: boolean): void {
      [offered, isBrowsing] = [names, hasOutward];
    },

    isBrowsing: () => isBrowsing,

    called(name: string, isOk: boolean): void {
      used.add(name);
      hasFailedCall ||= !isOk;
    },

    /** The end of one sub-agent, with all that it had read. */
    ended(context: Label, error?: unknown): void {
      label = join(label, context);
      if (error !== undefined) failures.push(asRefusal(error).code);
      if (error instanceof TooLong && error.tokens > (longest?.tokens ?? 0)) longest = error;
    },

    /** Undefined where there is nothing to say. */
    summary(): Labelled<JsonObject> | undefined {
      const codes = [...new Set(failures)].sort().map((code) => [code, failures.filter((it) => it === code).length]);
      const value: JsonObject = {
        ...(offered.length > 0 && {
          tools: { used: offered.filter((name) => used.has(name)), failed: hasFailedCall },
        }),
        ...(failures.length > 0 && { failed: { count: failures.length, codes: Object.fromEntries(codes) } }),
        ...(longest && { size: { tokens: Number(longest.tokens.toPrecision(2)), limit: longest.most } }),
      };
      return Object.keys(value).length > 0 ? labelled(value, steeredBy(label)) : undefined;
    },
  };
}
