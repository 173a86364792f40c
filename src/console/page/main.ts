import { computed, effect, signal } from "@preact/signals";
import { render } from "preact";
import type { Inbox } from "../routes.ts";
import { activityView } from "./activity.ts";
import { answersView, sourceView, valueView } from "./answers.ts";
import { ApiError, get, hasCredential, signIn } from "./api.ts";
import { announce, NotificationOffer } from "./attention.ts";
import { KEYS_OF_CHOICES } from "./choices.ts";
import { closeDialog, openDialog } from "./dialog.ts";
import { h, messageOf, type Child } from "./dom.ts";
import { inbox, isOnGateway } from "./inbox.ts";
import { kbd, listenForKeys } from "./keys.ts";
import { REFRESH_MS } from "./load.ts";
import { icon, nothing, Toasts } from "./parts.ts";
import { approvalsView } from "./queue.ts";
import { stateView } from "./sections.ts";
import { setupSection } from "./state/setup.ts";
import { sentence } from "./text.ts";

const TABS = { approvals: "Approvals", answers: "Answers", activity: "Activity", state: "State" } as const;
type Tab = keyof typeof TABS;
const VIEWS = new Map<string, readonly [Tab, (id?: string) => Child]>([
  ["answers", ["answers", answersView]],
  ["value", ["answers", valueView]],
  ["source", ["answers", sourceView]],
  ["activity", ["activity", activityView]],
  ["state", ["state", stateView]],
]);
const KEYS = [
  ...KEYS_OF_CHOICES,
  ["j k", "Next and previous"],
  ["1–4", "Change the page"],
  ["/", "Search, or open a handle"],
] as const;

/** A malformed id names nothing, as its view then says. */
function decoded(id: string): string {
  try {
    return decodeURIComponent(id);
  } catch {
    return encodeURIComponent(id);
  }
}

/** Each visit has a key of its own, so a view starts afresh. */
function visit() {
  const [, name = "", id] = location.hash.split("/");
  const [tab, view] = VIEWS.get(name) ?? ["approvals", approvalsView];
  return { tab, content: h("div", { key: performance.now() }, view(id && decoded(id))) };
}

const current = signal<{ tab: Tab; content?: Child }>({ tab: "approvals" });
const isHidden = signal(document.hidden);
/** Why the console cannot be reached, while it cannot. */
const trouble = signal("");
/** The time of the newest answer that has been on screen. */
const readUpTo = signal(Infinity);
const badges = computed(() => ({
  approvals: inbox.value.approvals.length + inbox.value.forms.length,
  answers: inbox.value.notices.filter(({ at }) => at > readUpTo.value).length,
}));

function showKeys(): void {
  const rows = KEYS.map(([key, meaning]) => [h("dt", {}, h("kbd", {}, key)), h("dd", {}, meaning)]);
  openDialog("Keyboard", h("dl", { class: "keys" }, rows));
}

function tabLink(tab: Tab, index: number): Child {
  const count = tab === "approvals" || tab === "answers" ? badges.value[tab] : 0;
  return h(
    "a",
    { href: `#/${tab}`, "data-key": index + 1, "aria-current": tab === current.value.tab ? "page" : undefined },
    icon(tab),
    h("span", {}, TABS[tab]),
    count > 0 && h("span", { class: tab === "answers" ? "badge quiet" : "badge" }, String(count)),
  );
}

function Page(): Child {
  const { tab, content } = current.value;
  const { notices } = inbox.value;
  // The page that opens first says what is left to set up, until there is a question or an answer to show.
  const isFirstVisit =
    tab === "approvals" && badges.value.approvals === 0 && !notices.some(({ kind }) => kind === "answer");
  const help = h("button", { type: "button", "data-key": "?", onclick: showKeys }, "Keyboard", kbd("?"));
  const account = isOnGateway && h("a", { href: "account" }, icon("person"), h("span", {}, "Account"));
  return [
    h(
      "aside",
      {},
      h("p", { class: "brand" }, icon("fold"), "Sheepfold"),
      h("nav", {}, (Object.keys(TABS) as Tab[]).map(tabLink), account),
      h("footer", {}, h(NotificationOffer, {}), help),
    ),
    h(
      "div",
      { class: "page" },
      trouble.value && h("p", { class: "banner", role: "alert" }, sentence(trouble.value)),
      h("main", {}, content, isFirstVisit && setupSection()),
    ),
    h(Toasts, {}),
  ];
}

function route(): void {
  if (hasCredential(location.hash)) return location.reload();
  closeDialog();
  current.value = visit();
  scrollTo(0, 0);
}

/** Each request is answered when something changes. It ends only when the credential is refused. */
async function followInbox(): Promise<never> {
  for (;;) {
    const before = inbox.value;
    try {
      const now = await get<Inbox>("inbox", { after: trouble.value ? "" : before.version });
      trouble.value = "";
      if (now.version === before.version) continue;
      inbox.value = now;
      announce(before, now);
    } catch (error) {
      if (error instanceof ApiError && error.status === 401) throw error;
      trouble.value = messageOf(error);
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }
  }
}

addEventListener("hashchange", route);
document.addEventListener("visibilitychange", () => (isHidden.value = document.hidden));
listenForKeys();
effect(() => {
  const count = badges.value.approvals + badges.value.answers;
  document.title = count > 0 ? `(${count}) Sheepfold` : "Sheepfold";
});
try {
  await signIn();
  inbox.value = await get<Inbox>("inbox");
  readUpTo.value = inbox.value.notices[0]?.at ?? 0;
  route();
  effect(() => {
    if (current.value.tab === "answers" && !isHidden.value) readUpTo.value = inbox.value.notices[0]?.at ?? 0;
  });
  render(h(Page, {}), document.body);
  await followInbox();
} catch (error) {
  closeDialog();
  render(h("main", { class: "locked" }, nothing("handle", "The console is locked", messageOf(error))), document.body);
}
