// The foot of a question: Allow, at most one offer to stop asking, Deny, and all other answers behind "More".
import type { Choice } from "../../store/types.ts";
import type { Asked } from "../questions.ts";
import { CHOICES, isBeingAnswered, sentenceFor, type Answering } from "./choices.ts";
import { counted, h, type Child } from "./dom.ts";
import { CONFIRM, kbd, useSettled } from "./keys.ts";
import { changeReply, replyTo } from "./replies.ts";

const MAX_NOTE = 500;

/** A question as the person has left it. For a batch, it describes the ticked calls. */
function answeringOf(asked: Asked): Answering {
  const note = replyTo(asked.approval.id).note?.trim();
  if (!asked.calls) return { ...asked, note };
  const ticked = asked.calls.filter(({ approval }) => !replyTo(approval.id).isUnticked);
  return {
    ...asked,
    note,
    args: ticked[0]?.args ?? [],
    approval: { ...asked.approval, ...ticked[0]?.approval, id: asked.approval.id },
    except: asked.calls.filter((it) => !ticked.includes(it)).map(({ approval }) => approval.number ?? 0),
  };
}

function allowTitle({ calls }: Asked, ticked: number): string {
  if (!calls) return "Allow once";
  return `Allow ${ticked < calls.length ? `${ticked} of ` : ""}${counted(calls.length, "call")}`;
}

export function AnswerBar({ asked, isCurrent }: { asked: Asked; isCurrent: boolean }): Child {
  const { approval, calls, offer } = asked;
  const { id, choices } = approval;
  const answering = answeringOf(asked);
  const ticked = (calls?.length ?? 1) - (answering.except?.length ?? 0);
  const isReady = useSettled(asked) && isCurrent && !isBeingAnswered(approval);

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
  const inFront = choices.filter((it) => it === "new_chat" || it === offer?.choice);
  const others = choices.filter((it) => it !== "allow" && it !== "deny" && !inFront.includes(it));
  const allowsMore = asked.titles.some(({ choice, title }) => choice === "allow" && title !== "Allow once");
  // The note stands after Allow and just before Deny, so that Tab leads from it to Deny.
  const denial = h("span", { class: "denial" }, note, choiceButton("deny"));
  return h(
    "footer",
    { class: "answers-question" },
    allowsMore && h("p", { class: "detail" }, sentenceFor("allow", answering)),
    h("div", { class: "buttons" }, choices.includes("allow") && choiceButton("allow"), denial),
    inFront.map(offerRow),
    others.length > 0 && h("details", {}, h("summary", {}, "More"), others.map(offerRow)),
  );
}
