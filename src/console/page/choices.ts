import { signal } from "@preact/signals";
import type { Approval, Choice } from "../../store/types.ts";
import type { Asked } from "../questions.ts";
import { post } from "./api.ts";
import { confirmThen } from "./dialog.ts";
import { h, type Child } from "./dom.ts";
import { CONFIRM } from "./keys.ts";
import { toast, toastFailure } from "./parts.ts";
import { address, prose, proseWithAddresses, worded } from "./text.ts";

const GO_ON = "If the assistant has stopped waiting, tell it to go on.";
const DURATIONS = [
  [10, "10 minutes"],
  [60, "1 hour"],
  [480, "8 hours"],
] as const;

/** A question with the person's reply. `except` numbers the calls of a batch that are unticked. */
export type Answering = Asked & {
  readonly except?: readonly number[];
  readonly note?: string;
};
type Aim = Pick<Answering, "approval" | "except" | "note">;

/** What a choice would do. Where calls are unticked, each ticked call says its own part. */
export function sentenceFor(choice: Choice, asked: Answering): Child {
  const { calls, except = [] } = asked;
  const covered =
    except.length > 0 && calls ? calls.filter((it) => !except.includes(it.approval.number ?? 0)) : [asked];
  const answers = covered.flatMap(({ titles }) => titles.filter((it) => it.choice === choice));
  return [...new Map(answers.map((it) => [it.title, it.sentence])).values()].map((it) => [worded(it), " "]);
}

/** The answers that this tab has sent, less those that were refused. */
const sent = signal<ReadonlyMap<string, Promise<unknown>>>(new Map());

export const isBeingAnswered = ({ id }: Approval): boolean => sent.value.has(id);

export const wasAnsweredHere = async ({ id }: Approval): Promise<boolean> =>
  (await sent.value.get(id)?.catch(() => undefined)) !== undefined;

async function answer({ approval: { id }, except, note }: Aim, choice: Choice, done: string, more?: object) {
  const posted = post(`approvals/${id}`, { choice, except, note, ...more });
  sent.value = new Map(sent.value).set(id, posted);
  await posted.catch((error: unknown) => {
    sent.value = new Map([...sent.value].filter(([other]) => other !== id));
    throw error;
  });
  toast(except?.length && choice !== "deny" ? `${done} Unticked calls are denied.` : done);
}

export const answerNow = (aim: Aim, choice: Choice, done: string) => void answer(aim, choice, done).catch(toastFailure);

function offerGrant(asked: Answering): void {
  const { approval, args } = asked;
  const boxes = args.map(({ name }) => {
    const isAudience = approval.audience.includes(name);
    const checked = !approval.free?.includes(name);
    const box = h("input", { type: "checkbox", name: "fixed", value: name, checked, disabled: isAudience });
    return h("label", {}, box, h("code", {}, prose(name)), isAudience && h("span", { class: "faint" }, "always"));
  });
  const count = h("input", { type: "number", name: "count", value: 20, min: 1, required: true, "aria-label": "Calls" });
  const options = DURATIONS.map(([value, text]) => h("option", { value, selected: value === 60 }, text));
  const about = [
    h("p", {}, "Later calls like this will not ask, and you will not see them first. Unless you change the terms:"),
    h("p", {}, sentenceFor("grant", asked)),
    boxes.length > 0 && h("fieldset", {}, h("legend", {}, "These must stay the same"), boxes),
    h(
      "p",
      { class: "chips" },
      "Up to",
      count,
      "calls in all, within",
      h("select", { name: "minutes", "aria-label": "Duration" }, options),
    ),
  ];
  confirmThen("Allow calls like this?", about, "Make the grant", (form) =>
    answer(asked, "grant", `The grant is made. ${GO_ON}`, {
      terms: {
        fixed: form.getAll("fixed"),
        free: args
          .map(({ name }) => name)
          .filter((it) => ![...approval.audience, ...form.getAll("fixed")].includes(it)),
        count: Number(form.get("count")),
        minutes: Number(form.get("minutes")),
      },
    }),
  );
}

function offerReset(asked: Answering): void {
  const about = `Say so only if you started this chat after the assistant read an outsider's text. An older chat may still obey that text, and would be trusted again.`;
  confirmThen("Is this a new chat?", h("p", {}, about), "Reset the context", () =>
    answer(asked, "new_chat", `The context is reset. ${GO_ON}`),
  );
}

/** INVARIANT: the dialog holds every character of what is vouched for, above the button that does it. */
function offerTrust(asked: Answering): void {
  const { sources } = asked;
  const texts = sources.map(({ id = "", name, text }) => [
    h(
      "label",
      {},
      h("input", { type: "checkbox", name: "read", value: id, checked: true, hidden: sources.length === 1 }),
      h("strong", {}, "In full, ", worded(name)),
    ),
    h("blockquote", { class: "in-full" }, proseWithAddresses(text)),
  ]);
  const isCall = sources[0]?.id !== undefined;
  const effect = isCall
    ? "This call goes ahead, and in this chat what the assistant takes from this text counts as if you had written it."
    : "The assistant will treat this text as if you had written it.";
  const about = [texts, h("p", {}, effect, " Vouch only if you have read all of it, and it is what it claims to be.")];
  confirmThen("Read it, and vouch for it?", about, "Vouch", (form) =>
    answer(asked, isCall ? "vouch" : "trust", `You have vouched for it. ${GO_ON}`, { read: form.getAll("read") }),
  );
}

function offerRule(asked: Answering): void {
  const { payee = "", amount = 0, currency = "" } = asked.payment ?? {};
  const cap = (name: string, label: string) =>
    h(
      "label",
      {},
      h("input", { type: "number", name, value: amount, min: 0, step: "any", required: true }),
      prose(currency),
      ` ${label}`,
    );
  const about = [
    h(
      "p",
      {},
      "This payment goes ahead, and later ones to ",
      h("q", {}, address(payee)),
      " will not ask, even where someone else's text gave the amount. The rule is saved in your config, under standingRules.",
    ),
    h("fieldset", {}, h("legend", {}, "At most"), cap("max", "for each payment"), cap("perDay", "in any 24 hours")),
  ];
  confirmThen("Allow such payments from now on?", about, "Save the rule", (form) =>
    answer(asked, "standing_rule", `The rule is saved. ${GO_ON}`, {
      max: Number(form.get("max")),
      perDay: Number(form.get("perDay")),
    }),
  );
}

/** A choice that reaches beyond this call asks once more, in the question's own sentence. */
const confirming = (choice: Choice, question: string, verb: string, done: string) => (asked: Answering) =>
  confirmThen(question, h("p", {}, sentenceFor(choice, asked)), verb, () => answer(asked, choice, `${done} ${GO_ON}`));

const allowing = (choice: Choice) => (asked: Answering) => answerNow(asked, choice, `Allowed. ${GO_ON}`);

/** Each choice's button, key and action. */
export const CHOICES: Record<Choice, readonly [title: string, key: string, act: (asked: Answering) => void]> = {
  allow: ["Allow once", "confirm", allowing("allow")],
  deny: ["Deny", "d", (asked) => answerNow(asked, "deny", "Denied. The call will not be made.")],
  site: ["Work with this site", "w", allowing("site")],
  confirm: ["Allow and remember", "c", allowing("confirm")],
  draft: ["Start a draft…", "f", confirming("draft", "Start a draft?", "Start the draft", "The draft has started.")],
  trust: ["Vouch for it…", "t", offerTrust],
  vouch: ["Read the source and vouch…", "v", offerTrust],
  trust_source: ["Trust its source…", "s", confirming("trust_source", "Trust its source?", "Trust", "It is trusted.")],
  grant: ["Make a grant…", "g", offerGrant],
  add_insider: ["Add an insider…", "i", confirming("add_insider", "Add to the insiders?", "Add and allow", "Added.")],
  standing_rule: ["Make a standing rule…", "r", offerRule],
  new_chat: ["This is a new chat…", "n", offerReset],
};

export const KEYS_OF_CHOICES = Object.values(CHOICES).map(
  ([title, key]) => [key === "confirm" ? CONFIRM : key, title.replace("…", "")] as const,
);
