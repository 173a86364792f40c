// One question: what would happen, then the arguments, then the answers.
import type { Sentence } from "../../explain/sentence.ts";
import type { Approval } from "../../store/types.ts";
import type { Argument, Asked } from "../questions.ts";
import type { Shown } from "../shown.ts";
import { get } from "./api.ts";
import { AnswerBar } from "./answer-bar.ts";
import { answerNow, isBeingAnswered } from "./choices.ts";
import { button, counted, h, type Child } from "./dom.ts";
import { failure, useLoaded } from "./load.ts";
import { icon, link, readerOf, when } from "./parts.ts";
import { changeReply, replyTo } from "./replies.ts";
import { originLinks } from "./sources.ts";
import { address, prose, proseWithAddresses, worded } from "./text.ts";
import { drawValue, fieldOf } from "./value.ts";

const NEW_CHAT =
  " Say that it is new only if you have started it since: an order hidden in that text would look the same.";

export const idsOf = (approval: Approval) => (approval.calls ?? [approval]).map(({ id }) => id);

/** A text of several lines is no address, and keeps its lines. */
const addressOrLines = (text: string): Child => (text.includes("\n") ? proseWithAddresses(text) : address(text));

function drawArgument({ audience, findings, detail }: Approval, argument: Argument): Child {
  const { name, origin, origins, shown } = argument;
  const isAudience = audience.includes(name);
  return [
    h("dt", { class: findings.some((it) => it.argument === name) && "at-fault" }, prose(name)),
    h(
      "dd",
      { class: isAudience && "audience" },
      drawValue(shown, readerOf(detail, isAudience ? addressOrLines : proseWithAddresses)),
      h("span", { class: "origin detail" }, worded(origin)),
      // `origin` has just named a single source.
      originLinks(origins.length === 1 ? origins.map(({ id }) => ({ id, name: ["the source"] })) : origins, "Open "),
    ),
  ];
}

const drawNotes = (notes: readonly Sentence[] = []): Child =>
  notes.length > 0 &&
  h(
    "ul",
    { class: "reasons" },
    notes.map((note) => h("li", {}, icon("alert"), h("p", {}, worded(note)))),
  );

function drawCall({ approval, summary: { notes, learns }, args, moreArgs }: Asked): Child {
  const rows = args.map((argument) => drawArgument(approval, argument));
  const rest = link("value", `${approval.detail}.args`, `And ${counted(moreArgs, "more argument")}`);
  return [
    (notes.length > 0 || learns !== undefined) &&
      h("section", {}, drawNotes(notes), learns && h("p", { class: "learns" }, worded(learns))),
    h(
      "section",
      {},
      h("h3", {}, "Exactly what it would pass"),
      rows.length > 0 ? h("dl", { class: "arguments" }, rows) : "No arguments.",
      moreArgs > 0 && h("p", { class: "problem" }, rest),
    ),
  ];
}

/** A job has an argument for each step, which is named "1. tool" and holds `args` and perhaps `does` and `unusual`. */
function drawStep({ detail }: Approval, { name, shown }: Argument): Child {
  const [args, does, unusual] = ["args", "does", "unusual"].map((key) => fieldOf(shown, key));
  const draw = (part: Shown) => drawValue(part, readerOf(detail, proseWithAddresses));
  const number = name.slice(0, name.indexOf("."));
  return h(
    "li",
    { value: number },
    h("strong", {}, does ? draw(does) : prose(name.slice(number.length + 1))),
    unusual && h("ul", { class: "reasons" }, h("li", {}, icon("alert"), draw(unusual))),
    !(args && "length" in args && args.length === 0) && draw(args ?? shown),
  );
}

function drawJob({ approval, summary, args }: Asked): Child {
  const steps = args.map((step) => drawStep(approval, step));
  return h("section", {}, drawNotes(summary.notes), h("ol", { class: "steps" }, steps));
}

function Tick({ call: { approval, summary } }: { call: Asked }): Child {
  const { isUnticked } = replyTo(approval.id);
  const onchange = () => changeReply(approval.id, { isUnticked: !isUnticked });
  return h(
    "label",
    { class: "tick" },
    h("input", { type: "checkbox", checked: !isUnticked, onchange }),
    h("span", {}, `${approval.number}. `, worded(summary.lead)),
  );
}

/** INVARIANT: every call that an answer covers is drawn, each under its tick. */
const drawBatch = (calls: readonly Asked[]): Child => [
  calls.map((call) => h("div", { key: call.approval.id, class: "call" }, h(Tick, { call }), drawCall(call))),
  h("p", { class: "tick detail" }, "A call that you untick is denied."),
];

/** When a call leaves its batch, the rest stays on screen, and takes no answer until it has been loaded again. */
export function Question({ approval }: { approval: Approval }): Child {
  const ids = idsOf(approval).join();
  const { data: asked, error } = useLoaded(() => get<Asked>(`approvals/${approval.id}`), [ids]);
  // A call that cannot be read may still be turned down.
  const deny = () => isBeingAnswered(approval) || answerNow({ approval }, "deny", "Denied.");
  if (error !== undefined)
    return h("div", { class: "card" }, h("div", { class: "body stack" }, failure(error), button("Deny", deny)));
  if (!asked) return undefined;
  const { lead, newChat } = asked.summary;
  const isJob = approval.findings.some(({ rule }) => rule === "COMMITTED_JOB") && asked.moreArgs === 0;
  const where = [prose(approval.context.client), " · ", when(approval.createdAt), " · "];
  return h(
    "article",
    { class: "card question" },
    newChat && h("section", { class: "new-chat" }, h("strong", {}, "Is this a new chat? "), worded(newChat), NEW_CHAT),
    h(
      "header",
      {},
      h("h2", {}, worded(lead)),
      h("span", { class: "detail" }, where, link("activity", approval.call, "See the flow")),
    ),
    asked.calls ? drawBatch(asked.calls) : isJob ? drawJob(asked) : drawCall(asked),
    h(AnswerBar, { asked, isCurrent: idsOf(asked.approval).every((id) => idsOf(approval).includes(id)) }),
  );
}
