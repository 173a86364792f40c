// A question as a form, and the answer that a filled form stands for.
import type { Json, JsonObject } from "../../core/json/json.ts";
import { MAX_NOTE, type Terms } from "../../monitor/questions/answer.ts";
import { isPlain } from "../../explain/answers.ts";
import { isReveal } from "../../explain/detail.ts";
import { questionFor, sourceText } from "../../explain/question.ts";
import type { Aside } from "../../monitor/release/for-planner.ts";
import type { Approval, Choice, Person } from "../../store/types.ts";
import { filledIn, formOf, isDisplayedWhole, MAX_FORM_CHARACTERS } from "./forms.ts";

/** A batch may be longer, since each call is shown again beside its tick. */
const MAX_BATCH_CHARACTERS = 8 * MAX_FORM_CHARACTERS;

const ELSEWHERE = "Where this came from is too long for a form. To read it and vouch for it, answer in the console.";

const CUT = "To read or vouch: `sheepfold console`";

const CAPS = {
  max: { type: "number", title: "If you allow such payments from now on: another cap for each", minimum: 0 },
  per_day: { type: "number", title: "And another cap for a day", minimum: 0 },
};

/** What a form's answer can choose. The form lists one offer, and takes the question's other answers too. */
export interface Put {
  readonly id: string;
  readonly choices: readonly Choice[];
  readonly numbers?: readonly number[];
  /** The sources that it showed in full, and its own id if it showed all the code that the call saves. */
  readonly read?: readonly string[];
  /** The keys of the values that it offered to confirm. */
  readonly values?: readonly string[];
}

export interface Form {
  readonly form: Aside;
  readonly put: Put;
}

/** Undefined for a question that is too long for a form. */
export async function formFor(person: Person, approval: Approval, client: string): Promise<Form | undefined> {
  const { text, calls, sources, values, textWith, ...question } = await questionFor(person, approval);
  const room = approval.calls ? MAX_BATCH_CHARACTERS : MAX_FORM_CHARACTERS;
  // A person can let the assistant read a text without reading it, so a client that cuts it anyway gets its start.
  const mayBeCut = isReveal(approval) && !isDisplayedWhole(client, text);
  if (text.length > room && !mayBeCut) return undefined;
  const withSources = textWith(sources.map(sourceText));
  const isWhole = isDisplayedWhole(client, withSources);
  const read = isWhole && withSources.length <= room ? sources.map(({ id }) => id) : [];
  const message = read.length === sources.length ? withSources : textWith([ELSEWHERE]);
  // INVARIANT: nobody is offered to vouch for a text that this form does not display.
  const isUnseen = (choice: Choice) => (choice === "vouch" && read.length === 0) || (choice === "trust" && !isWhole);
  const choices = question.choices.filter(({ choice }) => !isUnseen(choice));
  if (calls.some((it) => it.text.length > MAX_FORM_CHARACTERS)) return undefined;
  const offer = question.offers.find((it) => choices.includes(it));
  const listed = choices.filter((it) => isPlain(it.choice) || it === offer);
  // No default, so that a client that fills in forms by itself has nothing to accept.
  const decision = {
    type: "string",
    title: "Decision",
    enum: listed.map(({ choice }) => choice),
    enumNames: listed.map(({ title }) => title),
  };
  const ticks = calls.map(({ number, tool, text: description }): [string, Json] => [
    `call_${number}`,
    { type: "boolean", title: `${number}. ${tool}`, description, default: true },
  ]);
  const note = { type: "string", title: "If you deny: a note for the assistant", maxLength: MAX_NOTE };
  return {
    form: formOf(
      message.length > room && mayBeCut ? message.slice(0, room).replace(/\p{Cs}$/u, "") : message,
      {
        decision: isWhole ? decision : { ...decision, description: CUT },
        ...Object.fromEntries(ticks),
        ...(offer?.choice === "standing_rule" && CAPS),
        note,
      },
      ["decision"],
    ),
    put: {
      id: approval.id,
      choices: choices.map(({ choice }) => choice),
      numbers: calls.map(({ number }) => number),
      read: isWhole && question.endorses ? [...read, approval.id] : read,
      values: values.map(({ key }) => key),
    },
  };
}

export function answerIn(put: Put, reply: JsonObject): { choice: Choice; terms: Terms } | undefined {
  const choice = put.choices.find((it) => it === filledIn(reply, "decision"));
  const except = put.numbers?.filter((number) => (filledIn(reply, `call_${number}`) ?? true) !== true);
  const confirm = put.values?.filter((_key, at) => filledIn(reply, `confirm_${at + 1}`) === true);
  const written = filledIn(reply, "note");
  const note = typeof written === "string" ? written.trim().slice(0, MAX_NOTE) : undefined;
  const [max, perDay] = Object.keys(CAPS)
    .map((it) => filledIn(reply, it))
    .map((it) => (typeof it === "number" && it > 0 ? it : undefined));
  return choice && { choice, terms: { except, note, confirm, max, perDay, read: put.read } };
}
