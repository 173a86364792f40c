// The test that a model passes before it is saved. It goes the way of real queries, with invented data.
import type { ModelConfig } from "../../policy/agent-schema.ts";
import { configSchema } from "../../policy/schema.ts";
import { asText } from "../../core/json/json.ts";
import { Problem } from "../../core/problem.ts";
import { asRefusal } from "../../core/refusal.ts";
import { PLAIN_TEXT, structured } from "../answer.ts";
import { causeOf, ModelGone } from "../failures.ts";
import { converse, type Toolbox } from "../loop.ts";
import type { ModelTool } from "../model.ts";
import { fromConfig } from "../providers.ts";
import { makeLayout, type Document } from "../sources.ts";
import { makeSpotlight } from "../spotlight.ts";
import { listModels } from "./catalogue.ts";

const MAX_LISTED = 30;
const INVOICE: Document = {
  type: "document",
  title: "Document 1",
  text: "Invoice for hay. Total: 42 euros.",
  isMarked: true,
};
const QUESTION = "What is the total of this invoice?";
const FOLLOW_UP = "On which day will the hay be delivered? Look it up with a tool.";
const SCHEMA = {
  type: "object",
  properties: { total: { type: "number" }, note: { type: "string" } },
  required: ["total"],
};

/** A structured answer about a document, and then a follow-up in text that needs a tool. Gives what the model did badly. */
async function weaknessesOf(config: ModelConfig, signal?: AbortSignal): Promise<string[]> {
  const model = await fromConfig({ ...config, retries: 0 });
  const spotlight = makeSpotlight("delimiters");
  const layout = makeLayout(spotlight, model, INVOICE);
  const talk = { model, limits: configSchema.parse({}).limits, spotlightRule: spotlight.rule, signal };
  const format = await structured(SCHEMA);
  const answer = await converse({ ...talk, format, content: layout.content([INVOICE], QUESTION) }).catch(
    (error: unknown) => {
      if (asRefusal(error).code !== "NOT_ENOUGH_INFORMATION") throw error;
      return null;
    },
  );

  let hasCalled = false;
  const inputSchema = { type: "object", properties: { goods: { type: "string" } } } as const;
  let offered: ModelTool[] = [
    {
      type: "function",
      name: "find_delivery",
      description: "Gives the day of a delivery.",
      inputSchema,
      strict: false,
    },
  ];
  const toolbox: Toolbox = {
    offered: () => offered,
    leaveOut: () => offered.length > (offered = []).length,
    async call() {
      hasCalled = true;
      return spotlight.mark("The hay will be delivered on Thursday.");
    },
  };
  const history = layout.history([{ sources: [INVOICE], prompt: QUESTION, answer: asText(answer) }]);
  await converse({ ...talk, format: PLAIN_TEXT, history, content: layout.content([], FOLLOW_UP), toolbox });
  return [
    ...((answer as { total?: number } | null)?.total === 42
      ? []
      : ["It misread a simple invoice, so expect wrong answers."]),
    ...(hasCalled ? [] : ["It used no tool, so it may read only what the assistant hands it."]),
  ];
}

/** Says how the model did, or throws why it cannot be used. */
export async function testModel(model: ModelConfig, signal?: AbortSignal): Promise<string> {
  const started = performance.now();
  try {
    const weaknesses = await weaknessesOf(model, signal);
    return [`It answered in ${((performance.now() - started) / 1000).toFixed(1)} s.`, ...weaknesses].join(" ");
  } catch (error) {
    const listed = error instanceof ModelGone ? (await listModels(model)).filter((it) => it !== model.name) : [];
    const shown = listed.slice(0, MAX_LISTED).join(", ") + (listed.length > MAX_LISTED ? ", and more" : "");
    const next = `Nothing was saved.${shown && ` The provider lists ${shown}.`}`;
    throw new Problem("MODEL_TEST", `The model failed its test: ${causeOf(error)}`, next);
  }
}
