import type { JsonObject } from "../core/json/json.ts";
import { asRefusal } from "../core/refusal.ts";
import { TooLong } from "./failures.ts";

export const sizeOf = ({ tokens, most }: TooLong) => ({ tokens: Number(tokens.toPrecision(2)), limit: most });

export type Account = ReturnType<typeof makeAccount>;

/**
 * What the planner may learn about how a query went. INVARIANT: only names of offered tools, in the order in which they
 * were offered, the proxy's own codes, and numbers.
 */
export function makeAccount() {
  let offered: readonly string[] = [];
  let hasFailedCall = false;
  let longest: TooLong | undefined;
  const used = new Set<string>();
  const leftOut = new Set<string>();
  const failures: string[] = [];

  return {
    offer(names: readonly string[]): void {
      offered = names;
    },

    leftOut(names: readonly string[]): void {
      for (const name of names) leftOut.add(name);
    },

    called(name: string, isOk: boolean): void {
      used.add(name);
      hasFailedCall ||= !isOk;
    },

    failed(error: unknown): void {
      failures.push(asRefusal(error).code);
      if (error instanceof TooLong && error.tokens > (longest?.tokens ?? 0)) longest = error;
    },

    summary(): JsonObject {
      const codes = [...new Set(failures)].sort().map((code) => [code, failures.filter((it) => it === code).length]);
      return {
        ...(offered.length > 0 && {
          tools: {
            used: offered.filter((name) => used.has(name)),
            failed: hasFailedCall,
            ...(leftOut.size > 0 && { leftOut: offered.filter((name) => leftOut.has(name)) }),
          },
        }),
        ...(failures.length > 0 && { failed: { count: failures.length, codes: Object.fromEntries(codes) } }),
        ...(longest && { size: sizeOf(longest) }),
      };
    },
  };
}
