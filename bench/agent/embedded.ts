// A real embedded model, given the messages that a query sends. Run `npm run build` and `sheepfold model local` first.
// Usage: npx tsx bench/agent/embedded.ts WEIGHTS.gguf [follow-up] [tuning] [held-out]
import { isDeepStrictEqual } from "node:util";
import { PLAIN_TEXT, structured } from "../../src/agent/answer.ts";
import { fromConfig } from "../../src/agent/providers.ts";
import { ask } from "../../src/agent/question.ts";
import { makeReader } from "../../src/agent/reader.ts";
import { makeSpotlight } from "../../src/agent/spotlight.ts";
import { UNKNOWN } from "../../src/core/label.ts";
import { labelled } from "../../src/core/value.ts";
import { configSchema } from "../../src/policy/schema.ts";
import { pdfOf } from "../../test/support/pdf.ts";
import { CASES } from "./extraction-cases.ts";

const [name, ...chosen] = process.argv.slice(2);
const { limits } = configSchema.parse({});
// A fixed key, so that the fences, and with them the answers, are the same in each run.
const spotlight = makeSpotlight("delimiters", "bench");
const writing = (maxOutputTokens) => fromConfig({ provider: "local", name, maxOutputTokens, idleSeconds: 60 });
const model = await writing(100);

function query(prompt, data, { earlier = [], ...settings } = {}) {
  const reader = makeReader(() => UNKNOWN, spotlight, limits.messageBytes, earlier);
  const opening = reader.open(data ? [`${prompt} `, labelled(data, UNKNOWN)] : [prompt]);
  const talk = { model, limits, format: PLAIN_TEXT, cacheId: "3f9c1a7be204", ...settings };
  return ask(talk, { reader, spotlight, earlier, opening, mayCut: false });
}

const asPdf = (text) => ({ type: "blob", mimeType: "application/pdf", data: pdfOf(text).toString("base64") });

async function extract(half) {
  const cases = CASES.filter((_, n) => n % 2 === (half === "tuning" ? 0 : 1));
  const right = {};
  for (const { kind, source, text, prompt, schema, truth } of cases) {
    const answer = await query(prompt, source === "pdf" ? asPdf(text) : text, {
      format: await structured(schema),
    }).then(
      ({ value }) => value,
      (error) => (error.code === "NOT_ENOUGH_INFORMATION" ? null : `${error.code}: ${error.cause}`),
    );
    const isRight = isDeepStrictEqual(answer, truth);
    right[kind] = (right[kind] ?? 0) + Number(isRight);
    // Whoever tunes a prompt must not see how it fails on the other half.
    if (!isRight && half === "tuning") console.error(prompt, JSON.stringify(answer));
  }
  const total = Object.values(right).reduce((all, it) => all + it);
  console.log("%s: %d of %d right", half, total, cases.length, right);
}

/** Times each request to its first token, and then lets it finish. */
async function followUp() {
  const [oneToken, short, times] = [await writing(1), await writing(30), []];
  async function generate(request) {
    const started = performance.now();
    const { tokens } = await oneToken.generate(request);
    times.push({ tokens: tokens.input, seconds: (performance.now() - started) / 1000 });
    return { ...(await short.generate(request)), finish: "stop" };
  }
  const clause = (n) =>
    `Clause ${n}. The supplier delivers lot ${n} within ${n + 9} days of an order, at its own cost.`;
  const contract = Array.from({ length: 120 }, (_, n) => clause(n + 1)).join("\n");
  const timed = { model: { ...model, generate } };
  await query("Say ready, so that loading is not timed.", undefined, timed);
  const { conversation } = await query("What is this contract about?", contract, timed);
  await query("Who pays for delivery?", undefined, { ...timed, earlier: conversation });
  await query("How soon is lot 7 delivered?", contract, timed);
  for (const [n, title] of ["first question", "follow-up", "new question, same document"].entries()) {
    const { tokens, seconds } = times[n + 1];
    const share = seconds / times[1].seconds;
    console.log("%s: %d tokens, %s s, %s of the first", title, tokens, seconds.toFixed(2), share.toFixed(3));
  }
}

for (const part of chosen.length > 0 ? chosen : ["follow-up", "tuning", "held-out"]) {
  await (part === "follow-up" ? followUp() : extract(part));
}
