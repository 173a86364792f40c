// What one call of a built-in tool reads and writes, and whether its result can be kept from the model.
import { existsSync } from "node:fs";
import type { System } from "../policy/client-files.ts";
import type { Config } from "../policy/schema.ts";
import { isUntrusted, TRUSTED } from "../core/label.ts";
import { worstOf } from "../core/result/fields.ts";
import { isFolder } from "../policy/paths.ts";
import type { Person } from "../store/types.ts";
import { builtIn, EDIT } from "./built-ins.ts";
import { changedAt, gitFoldersOf, joinReadings, readingOf, resolved, type Reading } from "./files.ts";
import { instructionsAbove, mayHoldDownload } from "./inert.ts";
import { makeMemory } from "./memory.ts";
import type { ToolEvent } from "./protocol.ts";
import { shapeOf } from "./results.ts";
import { makeTrust } from "./trust.ts";

export interface Output extends Reading {
  /** What Claude Code adds by itself, which no hook can replace. */
  readonly added: Reading;
  /** The only untrusted text in reach is in marked files below a trusted folder that it searches or runs. */
  readonly isAmbient: boolean;
}

export function describeCall(person: Person, config: Config, system: System, event: ToolEvent, id: string) {
  const { tool_name: name, tool_input: input } = event;
  const project = system.cwd;
  const tool = builtIn(name, input, event.cwd, config.hooks.commands);
  const footprint = resolved(tool.footprint);
  const { reads, lists, runs, writes } = footprint;
  const trust = makeTrust(config, system, event.transcript_path ?? undefined);
  const memory = makeMemory(person, event);
  // A shell's argument may only look like a path.
  const isThere = (path: string) => name !== "Bash" || changedAt(path) !== undefined;
  const isMarked = async (path: string) => isUntrusted((await readingOf(path, true, person)).label);

  /** `created` holds files that this very call made. */
  async function output(isOutside: boolean, created: readonly string[] = []): Promise<Output> {
    const ofFile = async (path: string, isTrusted: boolean, isListing = false) => ({
      ...(await readingOf(
        path,
        isTrusted || created.includes(path) || (await memory.isCreated(path)),
        person,
        isListing,
      )),
      // A name that no file has takes only the marks on the folders around it.
      isAround: isTrusted && isFolder(path) && !(await isMarked(`${path}/\u{10ffff}`)),
    });
    const files = await Promise.all([
      ...reads
        .filter(isThere)
        .map((path) => ofFile(path, trust.coversAll(path), name === "Glob" || lists.includes(path))),
      ...gitFoldersOf(footprint.git).map(async (path) => ({
        ...(await readingOf(path, true, person)),
        isAround: true,
      })),
      ...runs.filter(isThere).map((path) => ofFile(path, trust.covers(path))),
    ]);
    const opened = [...reads, ...(name === "Bash" ? [] : writes)].filter((path) => !isFolder(path) && isThere(path));
    const loaded = new Set(opened.flatMap((path) => instructionsAbove(path, project)));
    return {
      ...joinReadings([
        { label: { ...TRUSTED, sources: [`${name}#${id}`] }, why: undefined },
        ...(isOutside ? [{ label: worstOf(tool.label.output), why: "may return text from outside the project" }] : []),
        ...files,
      ]),
      added: joinReadings(await Promise.all([...loaded].map((path) => ofFile(path, trust.coversAll(path))))),
      isAmbient: !isOutside && files.every(({ label, isAround }) => isAround || !isUntrusted(label)),
    };
  }

  /** A mark would not contain what lands here: it would cover a whole folder, or the project would run it. */
  async function isBadTarget(path: string): Promise<boolean> {
    if (existsSync(path) && (await isMarked(isFolder(path) ? `${path}/\u{10ffff}` : path))) return false;
    if (isFolder(path)) return true;
    return trust.covers(path) && !mayHoldDownload(path, project);
  }

  async function canHide({ isAmbient }: Output): Promise<boolean> {
    if (!shapeOf(name) || input["run_in_background"] === true) return false;
    if (name !== "Bash" || isAmbient) return true;
    return !footprint.writesUnknown && !(await Promise.all(writes.map(isBadTarget))).includes(true);
  }

  /** Whether it hands a marked file to code, which may obey it as `sh notes.md` would. */
  async function mayRunMarked(): Promise<boolean> {
    const named = footprint.writesUnknown ? [...reads, ...runs].filter((it) => existsSync(it) && !isFolder(it)) : [];
    return (await Promise.all(named.map(isMarked))).includes(true);
  }

  return {
    ...footprint,
    label: tool.label,
    isOpaque: tool.isOpaque,
    isEdit: tool.label === EDIT,
    trust,
    memory,
    output,
    canHide,
    mayRunMarked,
  };
}
