import { isObject } from "../../core/json/json.ts";
import type { ServedTool } from "../../monitor/types.ts";
import type { UpstreamState } from "../../monitor/upstream-types.ts";

export interface LiveServer {
  readonly state: UpstreamState;
  readonly tools: readonly ServedTool[];
}

export const whyDown = ({ name, status, problem }: UpstreamState): string | undefined =>
  status === "up" ? undefined : `${name} does not answer: it ${problem ?? "is still starting"}`;

/** The arguments that a tool declares, or undefined where its schema does not list them. */
export function argumentsOf({ definition: { inputSchema } }: ServedTool): string[] | undefined {
  return isObject(inputSchema["properties"]) ? Object.keys(inputSchema["properties"]) : undefined;
}
