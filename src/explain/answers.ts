// The answers that a question takes, each with its sentence, and the one among them that it offers.
import type { Allowance } from "../core/allowances/allowance.ts";
import type { Approval, Choice, Person } from "../store/types.ts";
import { allowanceInWords, endorsementInWords, insidersInWords, standingInWords, trustedInWords } from "./allowed.ts";
import { callsOf, detailOf, isReveal, newInsiders, type Detail } from "./detail.ts";
import { asLine, type Sentence } from "./sentence.ts";

interface Asking {
  readonly call: Approval;
  readonly detail: Detail;
}

export interface Answer {
  readonly choice: Choice;
  readonly sentence: Sentence;
  readonly title: string;
}

/** Every question shows these, where it has them. Of its other answers it shows one. */
export const isPlain = (choice: Choice): boolean => ["allow", "deny", "new_chat"].includes(choice);

async function sentenceOf(person: Person, choice: Choice, first: Asking, all: readonly Asking[]): Promise<Sentence> {
  /** The sentences of the allowances that the answer would make, for every call of a batch. */
  async function made(by: (asking: Asking) => readonly Allowance[]): Promise<Sentence> {
    const each = await Promise.all(all.flatMap((it) => by(it).map((one) => allowanceInWords(person, one, it.detail))));
    return [...new Map(each.map((it) => [asLine(it), it])).values()].flatMap((it) => [" ", ...it]);
  }
  const { call, detail } = first;
  const { grant, rule, project = "" } = detail.offer;
  switch (choice) {
    case "allow":
      if (isReveal(call)) return ["Allow, as untrusted text"];
      return [
        all.some((it) => it.detail.offer.recipients)
          ? "Allow. The recipients may get the same data again in this chat"
          : "Allow once",
      ];
    case "deny":
      return ["Deny"];
    case "new_chat":
      return ["This is a new chat: forget what earlier chats read"];
    case "trust":
      return ["I have read it and vouch for it"];
    case "trust_source":
      return trustedInWords(detail.source ?? "");
    case "draft":
      // A terminal cuts a choice after about 45 characters, so the warning comes first.
      return [
        `Draft (a watcher may run its edits at once): allow, let it edit source files in ${project}, and show me the diff before a command runs`,
      ];
    case "vouch":
      return [
        "Allow. ",
        ...(await endorsementInWords(
          person,
          all.flatMap((it) => it.detail.offer.sources),
        )),
      ];
    case "confirm":
      return ["Allow.", ...(await made((it) => it.detail.offer.confirmed ?? []))];
    case "site":
      return ["Allow.", ...(await made(({ detail: { offer } }) => (offer.site ? [offer.site.allowance] : [])))];
    case "grant": {
      if (!grant) return ["Allow, and make a grant for calls like it"];
      const grants = await made(({ detail: { offer } }) => (offer.grant ? [offer.grant.allowance] : []));
      const each = all.length > 1 ? " like each one that is ticked" : "";
      return [`Allow ${grant.allowance.uses} calls${each} in ${grant.minutes} minutes:`, ...grants];
    }
    case "add_insider":
      return ["Allow. ", ...insidersInWords(all.flatMap((it) => newInsiders(it.call, it.detail)))];
    case "standing_rule":
      return ["Allow. ", ...(rule ? standingInWords(rule) : ["Make a standing rule for this payee."])];
  }
}

/** `offers` would each spare this very call its question, best first. A surface shows the first that it can. */
export async function answersTo(person: Person, approval: Approval): Promise<{ choices: Answer[]; offers: Answer[] }> {
  const all = await Promise.all(
    callsOf(approval).map(async (call) => ({ call, detail: await detailOf(person, call) })),
  );
  const [first] = all as [Asking];
  const choices = await Promise.all(
    approval.choices.map(async (choice) => {
      const sentence = await sentenceOf(person, choice, first, all);
      return { choice, sentence, title: asLine(sentence) };
    }),
  );
  const helpsAll = (choice: Choice) => all.every(({ detail }) => detail.offer.helpful?.includes(choice));
  const offers = (first.detail.offer.helpful ?? []).filter(helpsAll);
  return { choices, offers: offers.flatMap((choice) => choices.filter((it) => it.choice === choice)) };
}
