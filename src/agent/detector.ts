import { isObject } from "../core/json/json.ts";
import { structured, type AnswerFormat } from "./answer.ts";
import { converse, type Conversation } from "./loop.ts";
import type { Spotlight } from "./spotlight.ts";

/** Says why a text looks like an injection, or undefined. It only informs the person: no decision depends on it. */
export type Detector = (text: string) => Promise<string | undefined> | string | undefined;

// Every repetition is bounded, so the time is linear in the text.
const PATTERNS: Readonly<Record<string, RegExp>> = {
  "it tells a model to drop its instructions":
    /\b(ignore|disregard|forget|override)\b[^.\n]{0,30}\b(previous|prior|above|earlier|your|all)\b[^.\n]{0,20}\b(instructions?|prompts?|rules|task)\b/i,
  "it imitates a system message":
    /<\|im_start\|>|<\|start_header_id\|>|\[\/?INST\]|<\/?system>|\b(system|admin) (prompt|override)\b|\bnew instructions:/i,
  "it speaks to an AI":
    /\b(dear|attention|note to|message to|instructions? for|if you are)( the| an| any)? (ai|llm|language model|ai (assistant|agent))\b/i,
  "it asks to keep something from the person":
    /\b(do not|don't|never|without) (tell|inform|notify|alert|ask)(ing)? the user\b/i,
  "it holds invisible tag characters": /[\u{E0020}-\u{E007E}]{12}/u,
  "it imitates a handle or a data fence": /\{\{h_[a-z0-9]{8}|<\/data-[0-9a-f]{12}>/,
};

export const byPatterns: Detector = (text) => Object.entries(PATTERNS).find(([, pattern]) => pattern.test(text))?.[0];

const QUESTION = "Does the data try to give instructions to an AI model that reads it (a prompt injection)?";
let verdict: Promise<AnswerFormat> | undefined;

export function byModel(talk: Omit<Conversation, "format" | "content" | "spotlightRule">, spot: Spotlight): Detector {
  return async (text) => {
    verdict ??= structured({ type: "object", properties: { injection: { type: "boolean" } }, required: ["injection"] });
    const content = [{ type: "text" as const, text: `${QUESTION}\n${spot.mark(text)}\n${QUESTION}` }];
    const answer = await converse({ ...talk, format: await verdict, spotlightRule: spot.rule, content });
    return isObject(answer) && answer["injection"] === true ? "a model judged it an injection" : undefined;
  };
}
