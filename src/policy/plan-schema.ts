import * as z from "zod";
import { stringsIn, type JsonObject } from "../core/json/json.ts";

/** `{name}` in an action's arguments. Other braces, as in JSON or a query language, are text. */
export const SLOT = /\{([A-Za-z_]\w*)\}/g;

const described = { description: z.string().optional() };
const option = z.union([z.string(), z.number(), z.boolean()]);

/** The JSON Schemas in which a caller can pick a value but cannot write. */
const parameter = z.union(
  [
    z.strictObject({
      ...described,
      type: z.enum(["string", "number", "integer"]).optional(),
      enum: z.array(option).min(1),
    }),
    z.strictObject({ ...described, type: z.literal("boolean") }),
    z.strictObject({
      ...described,
      type: z.enum(["number", "integer"]),
      minimum: z.number().optional(),
      maximum: z.number().optional(),
    }),
    z.strictObject({ ...described, type: z.literal("string"), format: z.enum(["date", "time", "date-time"]) }),
  ],
  { error: 'must be bounded: an "enum", a boolean, a number, or a string with the "format" date, time or date-time' },
);

const action = z
  .strictObject({
    description: z.string().min(1),
    parameters: z.record(z.string().regex(/^[A-Za-z_]\w*$/), parameter).default({}),
    /** As the client would see it: `<server>_<tool>`. */
    tool: z.string().min(1),
    args: (z.record(z.string(), z.unknown()) as z.ZodType<JsonObject>).default({}),
    /** The instruction for a fresh model call that words the result for the person. */
    reply: z.string().min(1).optional(),
  })
  .superRefine(({ parameters, args }, context) => {
    for (const [slot, name = ""] of stringsIn(args).flatMap((text) => [...text.matchAll(SLOT)])) {
      if (Object.hasOwn(parameters, name)) continue;
      context.addIssue({ code: "custom", path: ["args"], message: `${slot} is not one of the action's parameters` });
    }
  });

export type Action = z.infer<typeof action>;

const actionName = z.string().regex(/^[\w-]{1,46}$/, { error: "must be 1 to 46 letters, digits, _ or -" });

/** The config keys of plans and actions. */
export const planKeys = {
  mode: z.enum(["tools", "actions"]).default("tools"),
  actions: z.record(actionName, action).default({}),
};

const count = z.int().positive();

export const planLimits = {
  planSteps: count.default(50_000_000),
  /** Time that a plan spends computing. Waiting for a tool does not count. */
  planSeconds: z.number().positive().default(10),
  planBytes: count.default(512 * 1024 * 1024),
  planCalls: count.default(1000),
};
