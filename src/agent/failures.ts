import { describeUnset } from "../policy/variables.ts";
import { asRefusal, Refusal } from "../core/refusal.ts";
import { fixed, words, type Words } from "../core/for-planner.ts";
import { fromSetup } from "../core/known-words.ts";

const CAUSE = "The person can read the cause in `sheepfold console`.";
const SMALLER = "Pass a smaller part of the handle, or use `each` over a list.";

/** INVARIANT: fixed text only. What a model, a provider or a validator said could carry an injection. */
const FAILURES = {
  NO_MODEL: [
    "No model is set up for the sub-agent.",
    words`Ask the person to choose one with \`sheepfold model\`, or under Model in the Sheepfold console; it needs no API key. A config may also have its own "model", with a "provider" and a "name". Until then use run_plan, show, and one reveal for all the handles.`,
  ],
  MODEL_NOT_DOWNLOADED: [
    "The embedded model has not been downloaded, which needs the person's consent.",
    "Ask them to run `sheepfold model`, or to open Model in the Sheepfold console.",
  ],
  MODEL_CRASHED: [
    "The embedded model crashed or ran out of memory.",
    "It starts again with the next query. If this repeats, ask the person to choose a smaller one with `sheepfold model`.",
  ],
  MODEL_QUOTA: [
    "The account with the model's provider has run out of credit or quota.",
    "Tell the person to check its billing, or to choose another model with `sheepfold model`. Do not retry.",
  ],
  PDF_UNREADABLE: [
    "The model takes no files, and no text could be extracted from a PDF.",
    `Show the file to the person. ${CAUSE}`,
  ],
  NOT_ENOUGH_INFORMATION: [
    "The sub-agent did not have enough information to answer.",
    "Put more handles in the prompt, name `tools` that it may use, allow null in the schema, or ask for less.",
  ],
  INVALID_ANSWER: ["The sub-agent twice gave an answer that was not valid.", `Try a simpler request. ${CAUSE}`],
  ANSWER_TOO_LONG: ["The sub-agent's answer ran past the model's limit.", "Ask for a shorter answer, or use `each`."],
  INPUT_TOO_LONG: ["The input is too long for the model. Nothing was cut.", SMALLER],
  MEDIA_UNSUPPORTED: ["The model cannot take a file of this type.", "Pass only text, or show the file to the person."],
  MODEL_REFUSED: ["The model declined to answer.", CAUSE],
  MODEL_UNAVAILABLE: ["The model could not be reached, or its key or name is wrong.", `Tell the person. ${CAUSE}`],
  NO_AGENT_TOOLS: [
    "The sub-agent's model takes no tools.",
    "Call those tools yourself and put their handles in the prompt.",
  ],
  MODEL_RATE_LIMITED: ["The model's provider is limiting requests.", "Try again later."],
  MODEL_ERROR: ["The model's provider reported an error.", CAUSE],
  AGENT_STEP_LIMIT: ["The sub-agent used all its steps without answering.", "Split the job, or pass `tools: []`."],
  AGENT_TOKEN_LIMIT: ["The sub-agent used all its tokens without answering.", SMALLER],
  AGENT_TIMEOUT: ["The sub-agent ran out of time.", SMALLER],
  CANCELLED: ["The call was cancelled.", "Nothing more is needed."],
} as const;

export type FailureCode = keyof typeof FAILURES;

/** `cause` is for the person alone. */
export function failure(code: FailureCode, cause?: string): Refusal {
  const [message, next] = FAILURES[code];
  return new Refusal(code, message, next, { cause });
}

/** `INPUT_TOO_LONG`, where the size is known. The size depends on hidden text, so it is not in the message. */
export class TooLong extends Refusal<"INPUT_TOO_LONG", Words, Words> {
  readonly tokens: number;
  readonly most: number;
  isAfterTools = false;

  constructor(tokens: number, most: number) {
    const [message, next] = FAILURES.INPUT_TOO_LONG;
    super("INPUT_TOO_LONG", fixed(message), fixed(next), {
      cause: `About ${tokens} tokens, where the limit is ${most}.`,
    });
    this.tokens = tokens;
    this.most = most;
  }
}

/** `MODEL_UNAVAILABLE`, where the provider answers but has no model of that name. */
export class ModelGone extends Refusal<"MODEL_UNAVAILABLE", Words, Words> {
  constructor(name: string, answer: string) {
    super(
      "MODEL_UNAVAILABLE",
      words`The provider does not have the sub-agent's model. It may have been retired.`,
      words`Ask the person to choose another with \`sheepfold model\`, or to change the model's "name" if their config has one.`,
      {
        cause: `${name} is retired, or its name or address is wrong. Run \`sheepfold model\`, or correct the config's "model". ${answer}`,
      },
    );
  }
}

/** The names come from the person's config, so the planner may read them. */
export function modelUnset(names: readonly string[]): Refusal {
  const message = words`The sub-agent's model cannot be used: ${fromSetup(describeUnset(names))}.`;
  return new Refusal(
    "NO_MODEL",
    message,
    "Ask the person to set that where the client starts Sheepfold, and restart it.",
  );
}

/** It names the variable and never its value, which may hold a credential. */
export function addressInEnvironment(variable: string, usual: string): Refusal {
  const name = fromSetup(variable);
  const fault = words`The sub-agent's model cannot be used: ${name} is set, but only the config may choose the address.`;
  const message = words`${fault} Give the model a "baseURL" (the provider's own is ${fromSetup(usual)}), or unset ${name}.`;
  return new Refusal("NO_MODEL", message, "Ask the person to do that, and to restart Sheepfold.");
}

/** What the person is told about a failure. */
export function causeOf(error: unknown): string {
  const { cause, message } = asRefusal(error);
  if (typeof cause === "string") return cause;
  return cause instanceof Error ? cause.message : message;
}
