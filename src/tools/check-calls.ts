import * as z from "zod";
import type { JsonObject } from "../core/json/json.ts";
import { Refusal } from "../core/refusal.ts";
import { words } from "../core/for-planner.ts";
import { fromRequest } from "../core/known-words.ts";
import { askTogether, foresee } from "../monitor/gate/dry-run.ts";
import type { Monitor, OwnTool } from "../monitor/types.ts";
import { MAX_BATCH } from "../monitor/questions/inbox.ts";
import { verdictsFor } from "../monitor/release/verdicts.ts";

const schema = z.object({
  calls: z
    .array(
      z.strictObject({
        tool: z.string(),
        args: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).nullish(),
      }),
    )
    .max(MAX_BATCH),
  ask: z.boolean().nullish(),
});

export const makeCheckCalls = (monitor: Monitor): OwnTool => ({
  definition: {
    name: "check_calls",
    description:
      `Dry run: says allow, ask or deny for up to ${MAX_BATCH} calls. Before several sends or changes, use ask: true, ` +
      "so that the person is asked once for all. Then make each allowed call unchanged.",
    inputSchema: {
      type: "object",
      properties: {
        calls: {
          type: "array",
          items: { type: "object", properties: { tool: { type: "string" }, args: { type: "object" } } },
        },
        ask: { type: "boolean" },
      },
      required: ["calls"],
    },
  },
  async run(turn, given) {
    const { data } = schema.safeParse(given);
    if (!data) {
      const message = `calls must be a list of up to ${MAX_BATCH} calls, each { tool, args }, and ask true or false.`;
      throw new Refusal("BAD_ARGUMENTS", message, "Correct it and call again.", { argument: "calls" });
    }
    const stray = data.calls.findIndex(({ tool }) => !monitor.tools().has(tool));
    if (stray >= 0) {
      const next = "Use the name of a server's tool, without the client's own prefix.";
      throw new Refusal("UNKNOWN_TOOL", words`calls[${fromRequest(stray)}] names no such tool.`, next, {
        argument: "calls",
      });
    }
    // Expanded together, so that the limit on a message's size holds for all of them.
    const flat = data.calls.flatMap(({ args }, at) =>
      Object.entries(args ?? {}).map(([name, it]) => [`${at} ${name}`, it]),
    );
    const expanded = await monitor.expand(turn, Object.fromEntries(flat) as JsonObject);
    const calls = data.calls.map(({ tool, args }, at) => ({
      scope: { turn, caller: "planner", written: args ?? {} } as const,
      tool,
      args: Object.fromEntries(Object.keys(args ?? {}).map((name) => [name, expanded[`${at} ${name}`]!])),
    }));
    // The context rises first, so that the calls are judged in the one that they will be made in.
    const tell = await verdictsFor(turn, calls, monitor.config.hidePrivate);
    const foreseen = await foresee(monitor, calls);
    const approval = data.ask ? await askTogether(monitor, foreseen) : undefined;
    return approval ? { status: "pending", approval } : { status: "done", result: await tell(foreseen) };
  },
});
