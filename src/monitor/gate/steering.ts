// `"disclosure": "named"` holds only while the planner has chosen every source by itself. This notes when it has not.
import type { Config } from "../../policy/schema.ts";
import type { Call } from "../../core/decision.ts";
import { own } from "../../core/json/json.ts";
import { isPrivate } from "../../core/label.ts";
import { worstOf } from "../../core/result/fields.ts";
import { labelOf } from "../../core/value.ts";
import { relatedRecords } from "../../store/chat-records.ts";
import type { Context } from "../../store/types.ts";
import type { Turn } from "../types.ts";

type Planner = Pick<Turn, "person" | "context">;

/** By epoch, which only a reset changes. */
const keyOf = ({ id }: Context): string => `led/${id}`;

const wasSteered = async ({ person }: Planner, context: Context) =>
  (await person.records.get(keyOf(context))) === context.epoch;

/** From now until a reset, a sub-agent, a plan or hidden text may have chosen what this planner holds. */
export async function recordSteeredRead({ disclosure }: Config, planner: Planner): Promise<void> {
  if (disclosure !== "named") return;
  const now = await planner.person.contexts.get(planner.context);
  if (!(await wasSteered(planner, now))) await planner.person.records.update(keyOf(now), () => now.epoch);
}

/** Whether something other than the planner chooses what private data this call reads, moves or copies. */
function isSteeredCall({ caller, tool, args }: Call): boolean {
  if (caller !== "planner") return true;
  if (tool.access === "bounded" && !isPrivate(worstOf(tool.output))) return false;
  const isContent = (name: string) => tool.access !== "bounded" && own(tool.input.args, name) === "untrusted";
  return Object.entries(args).some(([name, arg]) => !isContent(name) && labelOf(arg.labels).integrity !== "trusted");
}

/** Whether a call may disclose to the recipients that it names. */
export async function mayName({ disclosure }: Config, planner: Planner, call: Call): Promise<boolean> {
  if (disclosure !== "named" || isSteeredCall(call)) return false;
  const steered = await relatedRecords<string>(planner.person, planner.context, "led/");
  return !steered.some(({ context, record }) => record === context.epoch);
}

/** Notes a call that ends named disclosure. */
export async function noteSteering(config: Config, planner: Planner, call: Call): Promise<void> {
  if (config.disclosure === "named" && call.target && isSteeredCall(call)) await recordSteeredRead(config, planner);
}
