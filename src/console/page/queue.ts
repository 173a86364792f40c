// The Approvals page: the questions that wait, and which of them is open.
import type { Approval } from "../../store/types.ts";
import type { End, Glimpse } from "../queue.ts";
import { post } from "./api.ts";
import { openQuestion } from "./approvals.ts";
import { wasAnsweredHere } from "./choices.ts";
import { counted, fill, h, type Child } from "./dom.ts";
import { kbd, SETTLE_MS } from "./keys.ts";
import { age, button, heading, link, nothing, toast, type View } from "./parts.ts";
import { address, prose } from "./text.ts";

/** For this long, what became of a question gives way to no new one. */
const READING_MS = 3000;
const AT_A_TIME = 100;

const ENDS: Record<End, string> = {
  allow: "was allowed elsewhere",
  deny: "was denied elsewhere",
  confirm: "Allowed, and confirmed",
  site: "Allowed, with its site",
  grant: "was allowed elsewhere, with a grant",
  add_insider: "was allowed elsewhere, and an insider was added",
  draft: "was allowed elsewhere, and a draft was started",
  trust: "was vouched for elsewhere",
  vouch: "was allowed elsewhere, and its source was vouched for",
  trust_source: "was allowed elsewhere, and its source is now trusted",
  standing_rule: "was allowed elsewhere, with a standing rule",
  new_chat: "was answered elsewhere: this is a new chat",
  withdrawn: "was cancelled, and will not be made",
  lapsed: "no longer applies, since its context was reset",
  gone: "has expired, or was settled elsewhere",
};

const callsOf = (approval: Approval) => approval.calls ?? [approval];
const idsOf = (approval: Approval) => callsOf(approval).map(({ id }) => id);
/** The calls that an entry has room to name. */
const namedIn = (approval: Approval) => idsOf(approval).slice(0, 2);

/** What became of some calls, in a sentence for each end. */
async function tell(ids: readonly string[]): Promise<string> {
  const ends = await post<End[]>("queue/ends", { ids }).catch(() => []);
  const told = [...new Set(ends)].map((end) => {
    const count = ends.filter((it) => it === end).length;
    const who = ids.length === 1 ? "The call" : count === 1 ? "One call" : `Each of ${count} calls`;
    return `${who} ${ENDS[end]}.`;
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

export function approvalsView(wanted?: string): View {
  const queue = h("nav", { class: "queue", "aria-label": "Waiting calls" });
  const stage = h("div", { class: "stage" });
  const glimpses = new Map<string, readonly Glimpse[]>();
  const entries = new Map<string, HTMLElement>();
  let waiting: readonly Approval[] = [];
  /** A question, or word of one that has left. */
  let staged: { readonly open: Approval } | { readonly endedAt: number } | undefined;

  const holding = (ids: readonly string[]) =>
    waiting.find((it) => [it.id, ...idsOf(it)].some((id) => ids.includes(id)));

  const describe = (approval: Approval): Child => [
    h(
      "span",
      {},
      h("code", {}, prose([...new Set(callsOf(approval).map(({ tool }) => tool))].join(", "))),
      approval.calls && counted(approval.calls.length, "call"),
    ),
    namedIn(approval).map((id) =>
      glimpses
        .get(id)
        ?.slice(0, approval.calls ? 1 : 2)
        .map(drawGlimpse),
    ),
    h("span", { class: "detail" }, prose(approval.context.client), " · ", age(approval.createdAt)),
  ];

  /** An entry keeps its element, and so the focus, while others come and go. */
  function drawQueue(): void {
    for (const [id, entry] of entries) if (!waiting.some((it) => it.id === id)) entry.remove();
    for (const approval of waiting) {
      const { id } = approval;
      const onclick = (event: Event): unknown => (event.preventDefault(), entry.ariaCurrent || put(holding([id])));
      const entry: HTMLElement =
        entries.get(id) ?? h("a", { href: `#/approvals/${id}`, "data-row": "select", onclick });
      entries.set(id, entry);
      fill(entry, describe(approval));
      entry.ariaCurrent = staged && "open" in staged && staged.open.id === id ? "true" : null;
      if (!entry.parentNode) queue.append(entry);
    }
    stage.querySelector(".next")?.toggleAttribute("hidden", waiting.length === 0);
  }

  async function fetchGlimpses(): Promise<void> {
    const ids = waiting
      .flatMap(namedIn)
      .filter((id) => !glimpses.has(id))
      .slice(0, AT_A_TIME);
    if (ids.length === 0) return;
    const found = await post<Record<string, Glimpse[]>>("queue/glimpses", { ids });
    for (const id of ids) glimpses.set(id, found[id] ?? []);
    drawQueue();
    return fetchGlimpses();
  }

  /** The stage is emptied at once, so that no button of the last question outlives it. */
  function show(next: typeof staged, content: Child | Promise<Child>): void {
    staged = next;
    document.querySelector("dialog")?.close();
    fill(stage);
    void Promise.resolve(content).then((drawn) => staged === next && (fill(stage, drawn), drawQueue()));
    drawQueue();
  }

  function put(open: Approval | undefined): void {
    if (stage.isConnected) history.replaceState(null, "", `#/approvals${open ? `/${open.id}` : ""}`);
    if (open) entries.get(open.id)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    if (open) show({ open }, openQuestion(open));
    else
      show(undefined, nothing("approvals", "Nothing is waiting", "A call that needs your say appears here at once."));
  }

  async function endCard(ids: readonly string[], approval?: Approval): Promise<Child> {
    const told = await tell(ids);
    const next = button(["Next question", kbd("j")], () => put(waiting[0]), "next");
    next.disabled = true;
    setTimeout(() => (next.disabled = false), SETTLE_MS);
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

  /** Only the person's own answer, in this tab, brings the next question by itself. */
  async function leave(approval: Approval): Promise<void> {
    const ended = { endedAt: performance.now() };
    show(ended, undefined);
    const isOwn = await wasAnsweredHere(approval);
    if (staged !== ended) return;
    if (isOwn) put(waiting[0]);
    else show(ended, endCard(idsOf(approval), approval));
  }

  async function sayLeft(approval: Approval): Promise<void> {
    const ids = idsOf(approval).filter((id) => !holding([id]));
    if (ids.length === 0 || (await wasAnsweredHere(approval))) return;
    const target = !approval.calls && glimpses.get(approval.id)?.[0];
    toast(
      [h("code", {}, prose(approval.tool)), target && [" ", drawGlimpse(target)], ": ", await tell(ids)],
      "pending",
    );
  }

  function follow(approvals: readonly Approval[]): void {
    const [before, linked] = [waiting, wanted];
    [waiting, wanted] = [approvals, undefined];
    const open = staged && "open" in staged ? staged.open : undefined;
    const now = open && holding(idsOf(open));
    for (const approval of before) if (now || approval.id !== open?.id) void sayLeft(approval);

    if (linked && !holding([linked])) show({ endedAt: performance.now() }, endCard([linked]));
    else if (!staged) put(linked ? holding([linked]) : waiting[0]);
    else if ("endedAt" in staged) {
      const isRead = performance.now() - staged.endedAt > READING_MS;
      if (isRead && before.length === 0 && waiting.length > 0) put(waiting[0]);
    } else if (!now) void leave(staged.open);
    else if (idsOf(now).join() !== idsOf(staged.open).join()) put(now);
    drawQueue();
    // An entry without its glimpse still works, and the next change tries again.
    fetchGlimpses().catch(() => {});
  }

  return {
    element: h(
      "div",
      {},
      heading("Approvals", "These calls are not made unless you allow them."),
      h("div", { class: "approvals" }, queue, stage),
    ),
    onInbox: ({ approvals }) => follow(approvals),
    refresh: async () => drawQueue(),
  };
}
