import * as z from "zod";

export const standingRule = z
  .strictObject({
    /** As the client sees it. Its label needs `input.payment`. */
    tool: z.string().min(1),
    payees: z.array(z.string().min(1)).min(1),
    /** For one payment. */
    max: z.number().positive(),
    /** For all payments to these payees in any 24 hours. */
    perDay: z.number().positive(),
    /** Needed where the tool takes one. */
    currency: z.string().min(1).optional(),
  })
  .refine(({ max, perDay }) => max <= perDay, { error: '"max" must not be over "perDay"' });

export type StandingRule = z.infer<typeof standingRule>;

/** The config keys by which the person is asked less. */
export const standingKeys = {
  standingRules: z.array(standingRule).default([]),
  disclosure: z.enum(["ask", "named"]).default("ask"),
};
