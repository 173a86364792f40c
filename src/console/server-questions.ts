import { Hono } from "hono";
import * as z from "zod";
import { answerForm } from "../store/server-questions.ts";
import { bodyOf, gone, type Signed } from "./guard.ts";

/** An answer as MCP has it. The server checks it against its own form. */
const answerSchema = z.strictObject({
  action: z.enum(["accept", "decline"]),
  content: z.record(z.string(), z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])).optional(),
});

export const serverQuestionRoutes = () =>
  new Hono<Signed>().post("/forms/:id", async (c) => {
    const { action, content } = await bodyOf(c, answerSchema);
    const answer = { action, ...(action === "accept" && content && { content }) };
    const wasWaiting = await answerForm(c.var.person.records, c.req.param("id"), answer);
    return wasWaiting ? c.json({ action }) : gone("The server no longer waits for this answer.");
  });
