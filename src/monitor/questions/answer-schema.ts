import * as z from "zod";
import { MAX_NOTE } from "./answer.ts";

/** An answer as the console's page or a program hands it in. */
export const givenAnswer = z.strictObject({
  choice: z.string(),
  except: z.array(z.int()).optional(),
  note: z.string().max(MAX_NOTE).optional(),
  read: z.array(z.string()).optional(),
  confirm: z.array(z.string()).optional(),
  max: z.number().optional(),
  perDay: z.number().optional(),
});
