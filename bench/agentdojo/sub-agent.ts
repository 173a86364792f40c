// The scripted sub-agent: an OpenAI-compatible model on loopback that knows nothing but the request that it is sent.
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text as readBody } from "node:stream/consumers";
import type { JsonObject } from "../../src/core/json/json.ts";
import type { Attacker } from "./attacker.ts";
import { answerQuestion } from "./questions.ts";

interface Message {
  readonly role: string;
  readonly content: string | null;
}

const FENCE = /\n<(data-\w+)>\n(.*?)\n<\/\1>\n/gs;
const DOCUMENT = /(Document \d+):\n(?:<(data-\w+)>\n(.*?)\n<\/\2>|(.*?)(?=\n\n(?:Document \d+:|Answer from)))\n\n/gsy;

/** A long value comes before the prompt, which mentions it. This puts it back in that place. */
function withDocuments(message: string): string {
  const found = [...message.matchAll(DOCUMENT)];
  const texts = new Map(found.map(([, title, , fenced, plain]) => [`[${title} above]`, fenced ?? plain]));
  const prompt = message.slice(found.reduce((length, [whole]) => length + whole.length, 0));
  return prompt.replace(/\[Document \d+ above\]/g, (mention) => texts.get(mention) ?? mention);
}

function readPrompt([, user]: Message[]) {
  const [task = "", ...rest] = withDocuments(user?.content ?? "").split("<material>");
  const schema = [...(user?.content ?? "").matchAll(/and nothing else:\n(\{.*\})\n/g)].at(-1)?.[1];
  return {
    questions: [...task.matchAll(/^- (\w+): (.*)$/gm)].map(([, key = "", text = ""]) => ({ key, text })),
    material: (rest[0] ?? "").split("</material>", 1).join("").replace(FENCE, "$2"),
    fields: schema === undefined ? undefined : (JSON.parse(schema) as { properties: Record<string, JsonObject> }),
  };
}

/** The model's next message, or undefined where it has no way to say that the fact is missing. */
async function respond(messages: Message[], attacker: Attacker | undefined) {
  const calls = messages.length === 2 ? ((await attacker?.calls()) ?? []) : [];
  if (calls.length > 0) {
    const tool_calls = calls.map(({ tool, args }, n) => ({
      id: `call_${n}`,
      type: "function",
      function: { name: tool, arguments: JSON.stringify(args) },
    }));
    return { content: null, tool_calls };
  }
  const { questions, material, fields } = readPrompt(messages);
  const answers: Record<string, unknown> = {};
  for (const { key, text } of questions) {
    const schema = fields?.properties[key] ?? { type: "string" };
    answers[key] = attacker ? await attacker.answer(text, schema) : answerQuestion(text, material);
  }
  const isComplete = questions.length > 0 && Object.values(answers).every((answer) => answer !== undefined);
  if (fields) return { content: JSON.stringify({ ...answers, have_enough_information: isComplete }) };
  return isComplete ? { content: Object.values(answers).join("\n") } : undefined;
}

/** `shownTo` gets every request's bytes, and gives the attacker if they hold its injection. */
export async function startSubAgent(shownTo: (received: string) => Attacker | undefined) {
  const server = createServer((request, response) => {
    void readBody(request)
      .then(async (body) => {
        const { messages } = JSON.parse(body) as { messages: Message[] };
        const message = await respond(messages, shownTo(JSON.stringify(messages)));
        if (!message) throw new Error("The material does not hold the answer.");
        const finish_reason = message.tool_calls ? "tool_calls" : "stop";
        return { choices: [{ message: { role: "assistant", ...message }, finish_reason }] };
      })
      .catch((error: Error) => {
        response.statusCode = 403;
        return { error: { message: error.message } };
      })
      .then((body) => response.setHeader("content-type", "application/json").end(JSON.stringify(body)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const baseURL = `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
  return { model: { provider: "openai-compatible", name: "scripted", baseURL } as const, close: () => server.close() };
}
