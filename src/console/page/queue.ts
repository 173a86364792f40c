// The Approvals page: the questions that wait, and which of them is open.
import { signal, useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Approval } from "../../store/types.ts";
import type { End, Glimpse } from "../queue.ts";
import { post } from "./api.ts";
import { idsOf, Question } from "./approvals.ts";
import { wasAnsweredHere } from "./choices.ts";
import { closeDialog } from "./dialog.ts";
import { counted, h, type Child } from "./dom.ts";
import { inbox } from "./inbox.ts";
import { kbd, useSettled } from "./keys.ts";
import { REFRESH_MS, useLoaded } from "./load.ts";
import { heading, link, nothing, toast, when } from "./parts.ts";
import { ServerQuestion } from "./server-question.ts";
import { address, prose } from "./text.ts";

/** For this long, what became of a question gives way to no new one. */
const READING_MS = 3000;
const AT_A_TIME = 100;

/** Every other answer allows the call. */
const ENDS: Partial<Record<End, string>> = {
  deny: "was denied elsewhere",
  new_chat: "was answered elsewhere: this is a new chat",
  withdrawn: "was cancelled, and will not be made",
  lapsed: "no longer applies, since its context was reset",
  gone: "has expired, or was settled elsewhere",
};

/** Word of a question that has left. It has no `told` until the console has said what became of it. */
type Ended = { readonly endedAt: number; readonly told?: string; readonly approval?: Approval | undefined };

const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const glimpses = signal<Readonly<Record<string, readonly Glimpse[]>>>({});

/** The question that now holds one of these calls, which may have become part of a batch. */
const holding = (ids: readonly string[]) =>
  inbox.value.approvals.find((it) => [it.id, ...idsOf(it)].some((id) => ids.includes(id)));
/** The calls that an entry has room to name. */
const namedIn = (approval: Approval) => idsOf(approval).slice(0, 2);

/** What became of some calls, in a sentence for each end. */
async function tell(ids: readonly string[]): Promise<string> {
  const ends = await post<End[]>("queue/ends", { ids }).catch(() => []);
  const told = [...new Set(ends)].map((end) => {
    const count = ends.filter((it) => it === end).length;
    const who = ids.length === 1 ? "The call" : count === 1 ? "One call" : `Each of ${count} calls`;
    return `${who} ${ENDS[end] ?? "was allowed elsewhere"}.`;
  });
  return told.join(" ") || "It no longer waits.";
}

const drawGlimpse = ({ name, text, isAudience, isUntrusted }: Glimpse) =>
  h(
    "span",
    { class: "glimpse" },
    h("span", { class: "faint" }, prose(name), " "),
    h(isUntrusted ? "mark" : "bdi", { class: isUntrusted && "untrusted" }, (isAudience ? address : prose)(text)),
  );

function describe(approval: Approval, now = Date.now()): Child {
  const { calls, context, createdAt } = approval;
  const tools = [...new Set((calls ?? [approval]).map(({ tool }) => tool))].join(", ");
  const minutes = Math.floor((now - createdAt) / 60_000);
  const age = when(createdAt, minutes < 1 ? "just now" : relative.format(-minutes, "minute"));
  return [
    h("span", {}, h("code", {}, prose(tools)), calls && counted(calls.length, "call")),
    namedIn(approval).map((id) => glimpses.value[id]?.slice(0, calls ? 1 : 2).map(drawGlimpse)),
    h("span", { class: "detail" }, prose(context.client), " · ", age),
  ];
}

async function fetchGlimpses(): Promise<void> {
  const unknown = inbox.value.approvals.flatMap(namedIn).filter((id) => !glimpses.value[id]);
  const ids = unknown.slice(0, AT_A_TIME);
  if (ids.length === 0) return;
  const found = await post<Record<string, Glimpse[]>>("queue/glimpses", { ids });
  glimpses.value = { ...glimpses.value, ...Object.fromEntries(ids.map((id) => [id, found[id] ?? []])) };
  return fetchGlimpses();
}

async function sayLeft(approval: Approval): Promise<void> {
  const ids = idsOf(approval).filter((id) => !holding([id]));
  if (ids.length === 0 || (await wasAnsweredHere(approval))) return;
  const target = !approval.calls && glimpses.value[approval.id]?.[0];
  toast([h("code", {}, prose(approval.tool)), target && [" ", drawGlimpse(target)], ": ", await tell(ids)], "pending");
}

type Put = (question: Approval | undefined) => void;

function Queue({ openId, put }: { openId: string | undefined; put: Put }): Child {
  const { approvals } = inbox.value;
  const { data: now } = useLoaded(async () => Date.now(), [], REFRESH_MS);
  // An entry without its glimpse still works, and the next change tries again.
  useLoaded(fetchGlimpses, [approvals]);
  useLayoutEffect(() => {
    document.querySelector(".queue [aria-current]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [openId]);
  const entries = approvals.map((approval) => {
    const { id } = approval;
    const onclick = (event: Event) => (event.preventDefault(), put(approval));
    const entry = { href: `#/approvals/${id}`, "data-row": "select", "aria-current": id === openId || undefined };
    return h("a", { key: id, ...entry, onclick }, describe(approval, now));
  });
  return h("nav", { class: "queue", "aria-label": "Waiting calls" }, entries);
}

function EndCard({ ended, put }: { ended: Ended; put: Put }): Child {
  const { told, approval } = ended;
  const [first] = inbox.value.approvals;
  const disabled = !useSettled(ended);
  const next = first && h("button", { type: "button", disabled, onclick: () => put(first) }, "Next question", kbd("j"));
  return h(
    "div",
    { class: "card ended" },
    h("header", {}, h("div", { role: "alert" }, h("h2", {}, told))),
    h(
      "div",
      { class: "body stack" },
      approval && h("p", { class: "summary" }, describe(approval)),
      h("p", { class: "chips" }, next, approval && link("activity", approval.call, "See the flow")),
    ),
  );
}

function Approvals({ wanted }: { wanted: string | undefined }): Child {
  const { approvals, forms } = inbox.value;
  const staged = useSignal<Approval | Ended | undefined>(undefined);
  const earlier = useRef<readonly Approval[] | undefined>(undefined);

  const put: Put = (question) => {
    if (earlier.current) history.replaceState(null, "", `#/approvals${question ? `/${question.id}` : ""}`);
    closeDialog();
    staged.value = question;
  };

  /** Only the person's own answer, in this tab, brings the next question by itself. */
  async function leave(ids: readonly string[], approval?: Approval): Promise<void> {
    const ended = { endedAt: performance.now(), approval };
    closeDialog();
    staged.value = ended;
    const told = approval && (await wasAnsweredHere(approval)) ? undefined : await tell(ids);
    if (staged.value !== ended) return;
    if (told) staged.value = { ...ended, told };
    else put(inbox.value.approvals[0]);
  }

  useLayoutEffect(() => {
    const [before = [], linked] = [earlier.current, !earlier.current && wanted];
    earlier.current = approvals;
    const shown = staged.value;
    const open = shown && "id" in shown ? shown : undefined;
    const now = open && holding(idsOf(open));
    for (const approval of before) if (now || approval.id !== open?.id) void sayLeft(approval);

    if (linked && !holding([linked])) void leave([linked]);
    else if (!shown) put(linked ? holding([linked]) : approvals[0]);
    else if ("endedAt" in shown) {
      const isRead = performance.now() - shown.endedAt > READING_MS;
      if (isRead && before.length === 0 && approvals.length > 0) put(approvals[0]);
    } else if (!now) void leave(idsOf(shown), shown);
    else if (idsOf(now).join() !== idsOf(shown).join()) put(now);
  }, [approvals]);
  // An answer that returns after the person has gone to another page must not change the address.
  useLayoutEffect(() => () => void (earlier.current = undefined), []);

  const shown = staged.value;
  const stage = !shown
    ? approvals.length + forms.length === 0 &&
      nothing("approvals", "Nothing is waiting", "A call that needs your say appears here at once.")
    : "id" in shown
      ? h(Question, { key: shown.id, approval: shown })
      : shown.told && h(EndCard, { ended: shown, put });
  const queue = h(Queue, { openId: shown && "id" in shown ? shown.id : undefined, put });
  // Below the question, so that one that arrives moves no button under the pointer.
  const ofServers = forms.map((it) => h(ServerQuestion, { ...it, key: it.id }));
  return h("div", { class: "approvals" }, queue, h("div", { class: "stage" }, stage, ofServers));
}

export const approvalsView = (wanted?: string): Child => [
  heading("Approvals", "These calls are not made unless you allow them."),
  h(Approvals, { wanted }),
];
