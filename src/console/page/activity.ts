import { signal } from "@preact/signals";
import type { LoggedLabel } from "../../monitor/types.ts";
import type { Logged } from "../audit/read.ts";
import type { RunPage } from "../audit/runs.ts";
import { describeEntry, duration, outcomeOf } from "../audit/wording.ts";
import type { RunDetail } from "../routes.ts";
import { get } from "./api.ts";
import { button, counted, h, type Child } from "./dom.ts";
import { Flow } from "./flow.ts";
import { failure, REFRESH_MS, useLoaded } from "./load.ts";
import { heading, link, nothing, when } from "./parts.ts";
import { provenance } from "./sources.ts";
import { chip, prose, sentence } from "./text.ts";

const TYPING_MS = 200;

/** Kept while the person looks at a run, so that they come back to the same list. */
const query = signal({ search: "", stopped: false, skips: [] as number[] });
const change = (part: Partial<typeof query.value>) => void (query.value = { ...query.value, skips: [], ...part });

const cells = (entry: Logged): Child => [
  when(entry.time),
  h("code", {}, prose(entry.tool)),
  h("span", { class: "detail" }, prose(describeEntry(entry))),
  h("span", { class: "figure" }, entry.ms !== undefined && duration(entry.ms)),
  chip(entry.outcome, outcomeOf(entry)),
];

const runRow = (entry: Logged) =>
  h(
    "li",
    { key: entry.run },
    h("a", { class: "entry", href: `#/activity/${entry.run}`, "data-row": true }, cells(entry)),
  );

const noMatch = () =>
  nothing("activity", "No call matches", "Try fewer words. The log holds names and labels, but no content.");
const noCalls = () =>
  nothing(
    "activity",
    "No calls yet",
    "Ask your assistant to use one of its tools. Each call appears here, with why it was allowed or stopped.",
  );

function fetchRuns(): Promise<RunPage> {
  const { search, stopped, skips } = query.value;
  const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return get("runs", { search, stopped: String(stopped), skip: String(skips.at(-1) ?? 0), locale, timeZone });
}

function drawPage({ runs, hasOlder }: RunPage): Child {
  const { search, stopped, skips } = query.value;
  if (runs.length === 0) return search || stopped ? noMatch() : noCalls();
  const buttons = [
    skips.length > 0 && button("Newer", () => change({ skips: skips.slice(0, -1) })),
    hasOlder && button("Older", () => change({ skips: [...skips, (skips.at(-1) ?? 0) + runs.length] })),
  ];
  return [h("ol", { class: "card entries" }, runs.map(runRow)), h("div", { class: "buttons" }, buttons)];
}

let typing: ReturnType<typeof setTimeout>;
function oninput({ target }: InputEvent): void {
  clearTimeout(typing);
  typing = setTimeout(() => change({ search: (target as HTMLInputElement).value }), TYPING_MS);
}

function Runs(): Child {
  const { search, stopped } = query.value;
  const { data, error } = useLoaded(fetchRuns, [query.value], REFRESH_MS);
  const box = h("input", { type: "checkbox", checked: stopped, onchange: () => change({ stopped: !stopped }) });
  const words = { placeholder: "A word or a handle", "aria-label": "Search" };
  const tools = [
    h("label", { class: "chips" }, box, "Stopped only"),
    h("input", { type: "search", defaultValue: search, "data-key": "/", oninput, ...words }),
  ];
  return [
    heading("Activity", "Every call and decision. The log holds no content.", tools),
    h("div", { class: "stack" }, failure(error), data && drawPage(data)),
  ];
}

const card = (title: Child, ...body: Child[]) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title)), body);

/** Where each argument, and the result, came from. */
function drawLabels(entries: readonly Logged[], { id, args = {}, context }: Logged): Child {
  const stored = entries.findLast((entry) => entry.id === id && entry.handle);
  const chips = ({ confidentiality, ...label }: LoggedLabel) =>
    provenance({ ...label, wasSent: true, readers: confidentiality === "private" ? [] : null });
  const own = () => [
    h("span", { class: "sources" }, "written by the assistant "),
    context?.integrity === "untrusted" && chips({ ...context, doubts: undefined }),
  ];
  const whose = (label: LoggedLabel) =>
    label.integrity === "trusted" && label.sources.length === 0 ? own() : chips(label);
  const rows = Object.entries(args).map(([name, label]) => [
    h("dt", {}, h("code", {}, prose(name))),
    h("dd", {}, whose(label)),
  ]);
  if (stored?.handle && stored.result) {
    rows.push([h("dt", {}, link("value", stored.handle, "Its result")), h("dd", {}, chips(stored.result))]);
  }
  return rows.length > 0 && card("Arguments and result", h("dl", { class: "body pairs" }, rows));
}

function drawRun({ head, entries, left, flow, isPartial, explanations, allowances }: RunDetail): Child {
  const allowed = allowances.map(({ tool, reasons }) =>
    h(
      "li",
      {},
      h("code", {}, prose(tool)),
      h(
        "ul",
        { class: "remedies" },
        reasons.map((it) => h("li", {}, sentence(it))),
      ),
    ),
  );
  const reasons = explanations.map(({ why, remedies }) =>
    h(
      "li",
      {},
      h("p", {}, sentence(why)),
      h(
        "ul",
        { class: "remedies", "aria-label": "What would change it" },
        remedies.map((remedy) => h("li", {}, sentence(remedy))),
      ),
    ),
  );
  const steps = entries.map((entry) => h("li", { class: "entry" }, cells(entry)));
  return [
    card(
      "Flow",
      h(Flow, { key: JSON.stringify(flow), nodes: flow }),
      isPartial && h("p", { class: "body detail" }, "More calls may lie behind this than can be drawn."),
    ),
    reasons.length > 0 && card("Why, and what would change it", h("ul", { class: "body stack" }, reasons)),
    allowed.length > 0 && card("Why it was allowed", h("ul", { class: "body stack" }, allowed)),
    drawLabels(entries, head),
    card(
      "Steps",
      h(
        "ol",
        { class: "entries" },
        left > 0 && h("li", { class: "entry faint" }, counted(left, "earlier step")),
        steps,
      ),
    ),
  ];
}

function Run({ id }: { id: string }): Child {
  const { data: run, error } = useLoaded(() => get<RunDetail>(`runs/${encodeURIComponent(id)}`), [], REFRESH_MS);
  const where = run && [prose(run.head.client), " · ", when(run.head.time), " · "];
  return [
    h("a", { class: "back", href: "#/activity", "data-key": "Escape" }, "← Activity"),
    heading(prose(run?.head.tool ?? "Run"), [where, h("code", {}, prose(id))]),
    h("div", { class: "stack" }, failure(error), run && drawRun(run)),
  ];
}

export const activityView = (id?: string): Child => (id ? h(Run, { id }) : h(Runs, {}));
