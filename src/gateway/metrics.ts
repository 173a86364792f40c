import { collectDefaultMetrics, Counter, Gauge, Histogram, Registry } from "prom-client";
import type { AuditEntry } from "../monitor/types.ts";

const SECONDS = [0.001, 0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 60, 300];

/** INVARIANT: every label is one of the proxy's own words. None names a person or a tool. */
export function makeMetrics(gauges: Readonly<Record<string, { help: string; read: () => number | Promise<number> }>>) {
  const registry = new Registry();
  const about = (name: string, help: string) => ({ name: `sheepfold_${name}`, help, registers: [registry] });
  const counter = (name: string, help: string, ...labelNames: string[]) =>
    new Counter({ ...about(name, help), labelNames });

  const responses = counter("http_responses_total", "Responses of the MCP endpoint.", "status");
  const rejections = counter("rejections_total", "Requests that were turned away.", "reason");
  const calls = counter("calls_total", "Tool calls.", "caller", "outcome");
  const findings = counter("findings_total", "Rules that stopped a call or made it ask.", "rule");
  const tokens = counter("model_tokens_total", "Tokens that sub-agents used.", "direction");
  const durations = new Histogram({ ...about("call_seconds", "How long tool calls took."), buckets: SECONDS });
  for (const [name, { help, read }] of Object.entries(gauges)) {
    const gauge: Gauge = new Gauge({ ...about(name, help), collect: async () => gauge.set(await read()) });
  }
  collectDefaultMetrics({ register: registry });

  return {
    answered: (status: number) => responses.inc({ status }),
    rejected: (reason: string) => rejections.inc({ reason }),
    audited(entry: AuditEntry): void {
      if (entry.tokens)
        for (const direction of ["input", "output"] as const) tokens.inc({ direction }, entry.tokens[direction]);
      if (entry.event !== "call") return;
      calls.inc({ caller: entry.caller, outcome: entry.outcome });
      if (entry.ms !== undefined) durations.observe(entry.ms / 1000);
      for (const { rule } of entry.findings ?? []) findings.inc({ rule });
    },
    response: async () => new Response(await registry.metrics(), { headers: { "content-type": registry.contentType } }),
  };
}

export type Metrics = ReturnType<typeof makeMetrics>;
