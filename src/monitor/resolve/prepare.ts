import { findLabel, withDefaults } from "../../policy/labels.ts";
import type { ProtectedPaths } from "../../policy/protected-paths.ts";
import type { Config } from "../../policy/schema.ts";
import { isList, isObject, mapValues, own, stringsIn, type Json, type JsonObject } from "../../core/json/json.ts";
import { Refusal } from "../../core/refusal.ts";
import { fillings, valuesAt } from "../../core/json/template.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import { plainArgs, type Args, type Labelled } from "../../core/value.ts";
import { words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import { labelForCall } from "../../policy/cases.ts";
import { elsewhereOf } from "../../policy/containers.ts";
import { withDeclaredText } from "./declared-text.ts";
import { absolutePath, baseOf, comparable, realPath, refuseOddPath } from "../../policy/paths.ts";
import { makeProtection, namesSettings, type Touch } from "../../policy/protected.ts";
import { filesNamed, isInertFile, staysInert, withInertFilesOnly } from "../../policy/written-files.ts";
import type { ServedTool } from "../types.ts";

const MAX_PATH_LENGTH = 4096;

type Unprepared = Pick<ServedTool, "server" | "definition" | "written" | "label">;

/** A call as it will be judged and sent. */
export interface Prepared {
  /** INVARIANT: the gate, the person and the server all get these. */
  readonly args: Args;
  readonly label: ToolLabel;
  /** The same values with links followed, for naming resources. A server still does its own check on what it is sent. */
  readonly real: JsonObject;
  /** The same, where a container's path is also each file of this machine that it may reach. Marks go by these. */
  readonly marked: JsonObject;
  /** The same, where a container's path is what is mounted there. `trusted` goes by these. */
  readonly origins: JsonObject;
  /** The call moves or downloads something to a name that is not inert. */
  readonly mayRun?: true;
}

export type Names = Pick<Prepared, "real" | "marked" | "origins">;

const alike = (real: JsonObject): Names => ({ real, marked: real, origins: real });

export function declaredSchema({ definition }: Pick<ServedTool, "definition">, argument: string): Json | undefined {
  const { properties } = definition.inputSchema;
  return isObject(properties) ? own(properties, argument) : undefined;
}

function mapPaths(value: Json, argument: string, change: (path: string) => string): Json {
  if (isList(value)) return value.map((item) => mapPaths(item, argument, change));
  if (value === null) return value;
  try {
    if (typeof value === "string" && value.length <= MAX_PATH_LENGTH && !value.includes("\0")) return change(value);
  } catch {
    // A loop of links. The error would quote the path.
  }
  const name = fromSetup(argument);
  throw new Refusal("BAD_ARGUMENTS", words`${name} is not a usable path.`, "Pass a path as a string.", {
    argument: name,
  });
}

/** The real paths that an argument's paths stand for, in one list. */
function everyPath(value: Json, argument: string, reach: (path: string) => string[]): Json {
  const all = new Set(stringsIn(value).flatMap(reach));
  return mapPaths([...all], argument, (it) => comparable(realPath(it)));
}

export function makePreparer(config: Config, offLimits: ProtectedPaths) {
  let protection: ReturnType<typeof makeProtection> | undefined;
  const isProtected = (path: string, touch: Touch) => (protection ??= makeProtection(offLimits))(path, touch);

  /** Of a program on this machine that no pack describes. */
  function mayChangeSettings({ server, label, definition }: Unprepared, args: Args): boolean {
    const entry = config.mcpServers[server];
    const isReadOnly = label.access === "bounded" || definition.annotations?.["readOnlyHint"] === true;
    if (isReadOnly || config.file === undefined || entry?.command === undefined || entry.pack) return false;
    return namesSettings(
      plainArgs(args),
      () => baseOf(entry),
      config.file,
      (path) => isProtected(path, "change"),
    );
  }

  function withPathsAndCases(tool: Unprepared, given: Args): Prepared {
    const typed = withDeclaredText(given, tool.definition.inputSchema);
    const { cases = [], input: { paths = [], writes = [] } = {} } = tool.written;
    if (paths.length === 0 && mayChangeSettings(tool, typed)) {
      return { args: typed, label: { ...tool.label, denied: true }, ...alike(plainArgs(typed)) };
    }
    if (paths.length === 0 && cases.length === 0) return { args: typed, label: tool.label, ...alike(plainArgs(typed)) };

    // The server gets an absolute path, so that it cannot take a relative one to mean another file than was judged.
    const entry = config.mcpServers[tool.server] ?? { args: [] };
    const [base, elsewhere] = [baseOf(entry), elsewhereOf(entry)];
    for (const path of paths.flatMap((it) => stringsIn(own(typed, it)?.value ?? null)))
      if (path.length <= MAX_PATH_LENGTH) refuseOddPath(absolutePath(path, base));
    const sent = (path: string) => elsewhere?.sent(path) ?? absolutePath(path, base);
    const args = mapValues(typed, (arg, name): Labelled => {
      const value = paths.includes(name) ? mapPaths(arg.value, name, sent) : arg.value;
      return value === arg.value ? arg : { value, labels: { ...arg.labels, spans: undefined } };
    });
    const real = mapValues(args, ({ value }, name) =>
      paths.includes(name) ? mapPaths(value, name, (it) => comparable(realPath(elsewhere?.named(it) ?? it))) : value,
    );
    const label = labelForCall(tool.label, tool.written, real, base);
    const touch =
      label.access === "bounded" ? "read" : writes.some((it) => typeof it === "object" && it.from) ? "move" : "change";
    const onThisMachine = (path: string) =>
      elsewhere ? [absolutePath(path, base), ...elsewhere.mounted(path)].flatMap((it) => [it, realPath(it)]) : [path];
    const isOffLimits = (path: Json) => onThisMachine(path as string).some((it) => isProtected(it, touch));
    // Both spellings: a link may be replaced as well as followed.
    const isDenied = [real, plainArgs(args)].some((all) => paths.flatMap((it) => valuesAt(it, all)).some(isOffLimits));
    const through = (reach: (path: string) => string[]) =>
      mapValues(plainArgs(args), (value, name) => (paths.includes(name) ? everyPath(value, name, reach) : value));
    const names = elsewhere && {
      real,
      marked: through((it) => [elsewhere.named(it), ...elsewhere.mounted(it), ...elsewhere.below(it)]),
      origins: through((it) => elsewhere.origins(it)),
    };
    return { args, ...(names ?? alike(real)), label: isDenied ? { ...label, denied: true } : label };
  }

  /** The read of a sibling tool that a move's label names, whether or not that tool is served. */
  function prepareRead({ server }: Unprepared, from: { tool: string; args: Record<string, string> }, names: Names) {
    const { written } = findLabel(config, server, { name: from.tool, inputSchema: {} });
    const filled = (values: JsonObject) =>
      mapValues(from.args, (template) => fillings(template, (name) => valuesAt(name, values)) ?? []);
    const base = baseOf(config.mcpServers[server] ?? { args: [] });
    const label = labelForCall(withDefaults(written), written, filled(names.real), base);
    return { written, label, marked: filled(names.marked), origins: filled(names.origins) };
  }

  /** Whether a move or a download would leave a file that is not inert. */
  function bringsWhatMayRun(tool: Unprepared, { label, ...names }: Prepared, base: string): boolean {
    const onDisk = (paths?: string[]) => paths?.map((path) => realPath(absolutePath(path, base)));
    return (tool.written.input?.writes ?? []).some((write) => {
      if (typeof write === "string" || !write.from) return false;
      const destinations = onDisk(filesNamed([write.resource], names.real));
      if (!destinations) return label.access === "privileged";
      const read = prepareRead(tool, write.from, { ...names, marked: names.origins });
      const sources = onDisk(filesNamed(read.written.output?.reads ?? [], read.marked)) ?? [];
      const isInert = (to: string) =>
        sources.length > 0 ? sources.every((from) => staysInert(from, to)) : isInertFile(to);
      return !destinations.every(isInert);
    });
  }

  function prepare(tool: Unprepared, given: Args): Prepared {
    const call = withPathsAndCases(tool, given);
    const { writes = [], files } = tool.written.input ?? {};
    if (writes.length === 0 && !files) return call;
    const base = baseOf(config.mcpServers[tool.server] ?? { args: [] });
    const label = withInertFilesOnly(call.label, tool.written, call.real, base);
    if (!bringsWhatMayRun(tool, call, base)) return { ...call, label };
    // Choosing which file gets a name that runs is as grave as running it.
    return { ...call, mayRun: true, label: { ...label, input: { ...label.input, integrity: "trusted" } } };
  }

  return { prepare, prepareRead, isProtected };
}

export type Preparer = ReturnType<typeof makePreparer>;
