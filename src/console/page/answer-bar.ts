// The foot of a question: Allow, at most one offer to stop asking, Deny, and all other answers behind "More".
import { useState } from "preact/hooks";
import type { Approval, Choice } from "../../store/types.ts";
import type { Asked } from "../questions.ts";
import { answerNow, CHOICES, isBeingAnswered, sentenceFor, type Answering } from "./choices.ts";
import { button, counted, h, type Child } from "./dom.ts";
import { CONFIRM, kbd, useSettled } from "./keys.ts";
import { changeReply, replyTo } from "./replies.ts";
import { address, prose, sentence, worded } from "./text.ts";

const MAX_NOTE = 500;

/** A question as the person has left it. For a batch, it describes the ticked calls. */
function answeringOf(asked: Asked): Answering {
  const { confirm, note } = replyTo(asked.approval.id);
  const reply = { confirm, note: note?.trim() };
  if (!asked.calls) return { ...asked, ...reply };
  const ticked = asked.calls.filter(({ approval }) => !replyTo(approval.id).isUnticked);
  return {
    ...asked,
    ...reply,
    args: ticked[0]?.args ?? [],
    approval: { ...asked.approval, ...ticked[0]?.approval, id: asked.approval.id },
    except: asked.calls.filter((it) => !ticked.includes(it)).map(({ approval }) => approval.number ?? 0),
  };
}

function allowTitle({ calls }: Asked, ticked: number): string {
  if (!calls) return "Allow once";
  return `Allow ${ticked < calls.length ? `${ticked} of ` : ""}${counted(calls.length, "call")}`;
}

/** Nothing is confirmed for the person. */
function confirmBox(id: string, { key, argument, value }: Asked["values"][number]): Child {
  const { confirm = [] } = replyTo(id);
  const checked = confirm.includes(key);
  const onchange = () => changeReply(id, { confirm: checked ? confirm.filter((it) => it !== key) : [...confirm, key] });
  const what = [h("q", { class: "party" }, address(String(value))), " is right as ", h("code", {}, prose(argument))];
  return h(
    "label",
    {},
    h("input", { type: "checkbox", checked, onchange }),
    h("span", {}, what, ": do not ask about it again in this chat"),
  );
}

function drawReasons(asked: Asked): Child {
  const reasons = new Map((asked.calls ?? [asked]).flatMap((it) => it.reasons).map((it) => [it.text, it.rule]));
  const rows = [...reasons].map(([text, rule]) =>
    h("li", {}, h("p", {}, sentence(text), " ", h("code", { class: "rule" }, rule))),
  );
  return h("ul", { class: "reasons rules", "aria-label": "The rules that ask" }, rows);
}

export function AnswerBar({ asked, isCurrent }: { asked: Asked; isCurrent: boolean }): Child {
  const { approval, calls, offer, values } = asked;
  const { id, choices } = approval;
  const answering = answeringOf(asked);
  const ticked = (calls?.length ?? 1) - (answering.except?.length ?? 0);
  const isReady = useSettled(asked) && isCurrent && !isBeingAnswered(approval);
  // A confirmed value goes with Allow, so it is not folded away.
  const [startsOpen] = useState(Boolean(answering.confirm?.length));

  function choiceButton(choice: Choice): Child {
    const [title, key, act] = CHOICES[choice];
    const disabled = !isReady || (ticked === 0 && choice !== "deny");
    // Whoever has written a note means to deny, and may press the chord to send it.
    const hasKey = !(choice === "allow" && answering.note);
    return h(
      "button",
      {
        type: "button",
        class: choice === "allow" && "primary",
        disabled,
        "data-key": hasKey && key,
        onclick: () => act(answering),
      },
      choice === "allow" ? allowTitle(asked, ticked) : title,
      hasKey && kbd(key === "confirm" ? CONFIRM : key),
    );
  }

  const offerRow = (choice: Choice) =>
    h("p", { class: "offer" }, choiceButton(choice), h("span", {}, sentenceFor(choice, answering)));
  const note = h("input", {
    type: "text",
    maxlength: MAX_NOTE,
    placeholder: "If you deny, a note for the assistant",
    "aria-label": "If you deny, a note for the assistant",
    value: replyTo(id).note ?? "",
    oninput: ({ target }: InputEvent) => changeReply(id, { note: (target as HTMLInputElement).value }),
    onkeydown: (event: KeyboardEvent) => event.stopPropagation(),
  });
  const ofAllow = asked.titles.find(({ choice }) => choice === "allow");
  const first = ["allow", "deny", offer?.choice, "new_chat"];
  const others = choices.filter((it) => !first.includes(it));
  return h(
    "footer",
    { class: "answers-question" },
    // The note stands after Allow and just before Deny, so that Tab leads from it to Deny.
    h(
      "div",
      { class: "buttons" },
      choices.filter((it) => it === "allow" || it === "new_chat").map((it) => choiceButton(it)),
      h("span", { class: "denial" }, note, choiceButton("deny")),
    ),
    ofAllow && ofAllow.title !== "Allow once" && h("p", { class: "detail" }, worded(ofAllow.sentence), "."),
    offer && offerRow(offer.choice),
    h(
      "details",
      { open: startsOpen },
      h("summary", {}, "More"),
      h(
        "div",
        { class: "stack" },
        others.map(offerRow),
        values.map((it) => confirmBox(id, it)),
        drawReasons(asked),
      ),
    ),
  );
}

/** For a call that cannot be read, which may still be turned down. */
export const denyButton = (approval: Approval): Child =>
  h(
    "p",
    {},
    button("Deny", () => isBeingAnswered(approval) || answerNow({ approval }, "deny", "Denied.")),
  );
