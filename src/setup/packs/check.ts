import { counted, fail, listed, note, ok, suggestCommand, warn, type Check } from "../doctor/report.ts";
import { didYouMean } from "../../policy/jsonc.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import type { Config } from "../../policy/schema.ts";
import { own } from "../../core/json/json.ts";
import { argumentOf, isTemplate, slotsIn } from "../../core/json/template.ts";
import type { ServedTool } from "../../monitor/types.ts";
import { compile } from "../../policy/validator.ts";
import { argumentsOf, whyDown, type LiveServer } from "./live.ts";
import { checkVersion } from "./version.ts";

/** Each argument that a label speaks of, with the key that does. */
function mentions({ input = {}, output = {}, cases = [] }: WrittenLabel): (readonly [key: string, name: string])[] {
  const inSlots = (templates: readonly string[] = []) => templates.flatMap(slotsIn).filter((it) => !it.startsWith("$"));
  const byKey = {
    "input.args": Object.keys(input.args ?? {}),
    "input.audience": input.audience?.flatMap((it) => (isTemplate(it) || it.includes(":") ? slotsIn(it) : [it])),
    "input.refers": input.refers,
    "input.paths": input.paths,
    "input.picks": Object.keys(input.picks ?? {}),
    "input.writes": input.writes?.flatMap((it) =>
      typeof it === "string"
        ? inSlots([it])
        : [
            ...inSlots([it.resource, ...(it.carries ?? []), ...Object.values(it.from?.args ?? {})]),
            ...[it.each ?? [], it.content ?? []].flat(),
          ],
    ),
    "input.says": inSlots([...(input.says ?? []), ...cases.flatMap((it) => it.says ?? [])]).filter(
      (it) => it !== "@audience",
    ),
    "input.named": Object.values(input.named ?? {}).filter((it) => it !== undefined),
    "output.name": inSlots([output.name?.by ?? "", output.name?.title ?? ""]),
    "output.lists": inSlots(output.lists),
    "output.sources": inSlots(output.sources),
    "output.echoes": Object.values(output.echoes ?? {}),
    "output.cut": output.cut && [output.cut.argument],
    "output.reads": inSlots(output.reads),
    "output.readers": inSlots(output.readers?.from),
    "output.fields": inSlots(Object.values(output.fields ?? {}).flatMap((it) => it.readers ?? [])),
    cases: cases
      .flatMap((it) => Object.keys({ ...it.when, ...it.input?.args }))
      .filter((it) => it !== "@paths" && it !== "@access"),
  };
  return Object.entries(byKey).flatMap(([key, names = []]) =>
    [...new Set(names.map(argumentOf))].map((name) => [key, name] as const),
  );
}

/** What is wrong with a label that the file's format cannot tell. Each of these would otherwise fail silently. */
export function faultsIn(label: WrittenLabel, args: readonly string[] | undefined, tools: readonly string[]): string[] {
  const strays = mentions(label).flatMap(([key, name]) =>
    !args || args.includes(name) ? [] : [`${key} names "${name}", which is not an argument${didYouMean(name, args)}`],
  );
  const { picks = {}, writes = [] } = label.input ?? {};
  const siblings = [
    ...Object.values(picks).flatMap((entries) => entries.map((entry) => entry.slice(0, entry.indexOf(":")))),
    ...writes.flatMap((it) => (typeof it === "string" ? [] : (it.from?.tool ?? []))),
  ];
  const unknown = [...new Set(siblings)].filter((name) => !tools.includes(name));
  const unusable = Object.entries(label.output?.fields ?? {}).flatMap(([path, { schema }]) => {
    try {
      if (schema) compile(schema, true);
      return [];
    } catch (error) {
      return [`the schema of ${path} accepts nothing: ${(error as Error).message}`];
    }
  });
  return [...strays, ...unknown.map((name) => `there is no tool "${name}"${didYouMean(name, tools)}`), ...unusable];
}

function checkTool(config: Config, tool: ServedTool, siblings: readonly string[]): Check[] {
  const { name, server, definition, gained, label, labelSource } = tool;
  if (labelSource === "default") return [fail(`${name} has no label. ${suggestCommand(server, config)} drafts one.`)];
  if (gained.length > 0) return [fail(`${name} has gained ${listed(gained)} since its pack was written`)];
  const pack = own(config.packs, server);
  const declared = argumentsOf(tool);
  const isOwn = [pack?.tools, own(config.labels, server)].some((all) => own(all, definition.name));
  // A label for "*" speaks of many tools' arguments, and a pack also fits an older server with fewer.
  const args = isOwn && declared ? [...declared, ...(own(pack?.arguments, definition.name) ?? [])] : undefined;
  const isDisputed = label.access === "bounded" && definition.annotations?.["readOnlyHint"] === false;
  return [
    ...faultsIn(tool.written, args, siblings).map((fault) => fail(`${name}: ${fault}`)),
    ...(isDisputed ? [warn(`${name} is labelled bounded, but its server says that it has effects`)] : []),
  ];
}

/** Compares a server's labels with the tools that it offers now. */
export function checkServer(config: Config, { state, tools }: LiveServer): Check[] {
  const down = whyDown(state);
  if (down) return [fail(down)];
  const { tools: only, excludeTools = [] } = config.mcpServers[state.name] ?? {};
  const offered = state.tools.map(({ name }) => name);
  const absent = (labels: object = {}) =>
    Object.keys(labels).filter(
      (name) =>
        name !== "*" && !offered.includes(name) && !excludeTools.includes(name) && (only?.includes(name) ?? true),
    );
  const packed = own(config.packs, state.name)?.tools;
  const unused = absent(packed);
  const siblings = [...offered, ...excludeTools, ...Object.keys({ ...packed, ...own(config.labels, state.name) })];
  const checks = [
    ...(state.withheld
      ? [fail(`${counted(state.withheld, "new or changed tool")} withheld: see \`sheepfold pins\``)]
      : []),
    ...absent(own(config.labels, state.name)).map((name) =>
      fail(`the config labels "${name}", which is not offered${didYouMean(name, offered)}`),
    ),
    ...checkVersion(config, state),
    ...tools.flatMap((tool) => checkTool(config, tool, siblings)),
    ...(unused.length > 0 ? [note(`in the pack but not offered: ${listed(unused)}`)] : []),
  ];
  return checks.some(({ status }) => status === "fail")
    ? checks
    : [ok(`${counted(tools.length, "tool")} labelled`), ...checks];
}
