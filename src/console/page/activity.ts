import type { LoggedLabel } from "../../monitor/types.ts";
import type { Logged } from "../audit/read.ts";
import type { RunPage } from "../audit/runs.ts";
import { describeEntry, duration, outcomeOf } from "../audit/wording.ts";
import type { RunDetail } from "../routes.ts";
import { get } from "./api.ts";
import { counted, fill, h, messageOf, type Child } from "./dom.ts";
import { drawFlow } from "./flow.ts";
import {
  button,
  failure,
  heading,
  link,
  nothing,
  provenance,
  sentence,
  toast,
  when,
  whenChanged,
  type View,
} from "./parts.ts";
import { chip, prose } from "./text.ts";

const TYPING_MS = 200;

/** Kept while the person looks at a run, so that they come back to the same list. */
const query = { search: "", stopped: false, skips: [] as number[] };

const cells = (entry: Logged): Child => [
  when(entry.time),
  h("code", {}, prose(entry.tool)),
  h("span", { class: "detail" }, prose(describeEntry(entry))),
  h("span", { class: "figure" }, entry.ms !== undefined && duration(entry.ms)),
  chip(entry.outcome, outcomeOf(entry)),
];

const runRow = (entry: Logged) =>
  h("li", {}, h("a", { class: "entry", href: `#/activity/${entry.run}`, "data-row": true }, cells(entry)));

const noMatch = () =>
  nothing("activity", "No call matches", "Try fewer words. The log holds names and labels, but no content.");
const noCalls = () =>
  nothing(
    "activity",
    "No calls yet",
    "Ask your assistant to use one of its tools. Each call appears here, with why it was allowed or stopped.",
  );

function listView(): View {
  const body = h("div", { class: "stack" });
  let asked = 0;
  const refresh = async () => {
    const turn = ++asked;
    const { search, stopped, skips } = query;
    const { locale, timeZone } = new Intl.DateTimeFormat().resolvedOptions();
    const skip = String(skips.at(-1) ?? 0);
    const page = await get<RunPage>("runs", { search, stopped: String(stopped), skip, locale, timeZone });
    if (turn === asked) draw({ ...page, isFiltered: search !== "" || stopped });
  };
  const change = (part: Partial<typeof query>) => {
    Object.assign(query, { skips: [] }, part);
    refresh().catch((error: unknown) => toast(messageOf(error), "failed"));
  };
  const draw = whenChanged(({ runs, hasOlder, isFiltered }: RunPage & { isFiltered: boolean }) => {
    const { skips } = query;
    if (runs.length === 0) return fill(body, isFiltered ? noMatch() : noCalls());
    fill(
      body,
      h("ol", { class: "card entries" }, runs.map(runRow)),
      h(
        "div",
        { class: "buttons" },
        skips.length > 0 && button("Newer", () => change({ skips: skips.slice(0, -1) })),
        hasOlder && button("Older", () => change({ skips: [...skips, (skips.at(-1) ?? 0) + runs.length] })),
      ),
    );
  });

  let typing: ReturnType<typeof setTimeout>;
  const oninput = () => {
    clearTimeout(typing);
    typing = setTimeout(() => change({ search: search.value, stopped: stopped.checked }), TYPING_MS);
  };
  const search = h("input", {
    type: "search",
    value: query.search,
    placeholder: "A word or a handle",
    "aria-label": "Search",
    "data-key": "/",
    oninput,
  });
  const stopped = h("input", { type: "checkbox", checked: query.stopped, oninput });
  const tools = [h("label", { class: "chips" }, stopped, "Stopped only"), search];
  return {
    element: h("div", {}, heading("Activity", "Every call and decision. The log holds no content.", tools), body),
    refresh,
  };
}

const card = (title: Child, ...body: Child[]) =>
  h("section", { class: "card" }, h("header", {}, h("h2", {}, title)), body);

/** Where each argument, and the result, came from. */
function drawLabels(entries: readonly Logged[], { id, args = {}, context }: Logged): Child {
  const stored = entries.findLast((entry) => entry.id === id && entry.handle);
  const chips = ({ integrity, confidentiality, sources }: LoggedLabel) =>
    provenance({ integrity, sources, readers: confidentiality === "private" ? [] : null });
  const own = () => [
    h("span", { class: "sources" }, "written by the assistant "),
    context?.integrity === "untrusted" && chips(context),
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
  const reasons = explanations.map(({ rule, why, remedies }) =>
    h(
      "li",
      {},
      h("p", {}, sentence(why), " ", chip("neutral", rule)),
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
      drawFlow(flow),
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

function runView(id: string): View {
  const title = h("div", {}, heading("Run", h("code", {}, prose(id))));
  const body = h("div", { class: "stack" });
  const draw = whenChanged((run: RunDetail | Error) => {
    if (run instanceof Error) return fill(body, failure(run));
    const { tool, client, time } = run.head;
    fill(title, heading(prose(tool), [prose(client), " · ", when(time), " · ", h("code", {}, prose(id))]));
    fill(body, drawRun(run));
  });
  return {
    element: h(
      "div",
      {},
      h("a", { class: "back", href: "#/activity", "data-key": "Escape" }, "← Activity"),
      title,
      body,
    ),
    refresh: () => get<RunDetail>(`runs/${encodeURIComponent(id)}`).then(draw, draw),
  };
}

export const activityView = (id?: string): View => (id ? runView(id) : listView());
