// A call to a tool, as a passage.
import { leavesIn, type JsonObject } from "../core/json/json.ts";
import { isPrivate, isUntrusted, TRUSTED, UNKNOWN, withIntegrity, type Label } from "../core/label.ts";
import { chosenBy, isLinkAsItStood } from "../core/text/own-links.ts";
import { worstOf } from "../core/result/fields.ts";
import { labelOf, mapLabels, plainArgs, type Labelled } from "../core/value.ts";
import { digestOf } from "../store/ids.ts";
import { UpstreamError } from "./upstream-types.ts";
import { factsIn, withEchoes } from "./result/facts.ts";
import { keepSource } from "./result/keep-source.ts";
import { labelToolResult } from "./result/labeller.ts";
import { isUnmodified, markServer, markWrites, serverMark, type Marker } from "./marks/leave.ts";
import { markOwnRecords, writtenTo } from "./marks/own-records.ts";
import type { Cleared, Passage } from "./send.ts";
import { listedFolders } from "./resolve/picks.ts";
import type { Prepared } from "./resolve/prepare.ts";
import { readsOf } from "./marks/read.ts";
import { areTrusted, asTrusted, entryCovering, pageIn, sourcesOf, withoutFields } from "./result/sources.ts";
import type { ServerLabels } from "./channels/server-labels.ts";
import type { LabelledResult, ServedTool } from "./types.ts";
import { withOldVouches } from "./vouches.ts";

/** A longer argument is content, and names no source for which a vouch could be remembered. */
const MAX_NAMING = 4096;

/** Whatever is untrusted in it may be a sub-agent's own text, read back. */
const asWritten = (item: Labelled): Labelled => ({
  ...item,
  labels: mapLabels(item.labels, (label) => (isUntrusted(label) ? { ...label, byAgent: true } : label)),
});

export const labelOfResult = (result: LabelledResult): Label => result.verbatim?.label ?? labelOf(result.data.labels);

export function toolCall(
  parts: Marker & { readonly serverLabels: ServerLabels },
  tool: ServedTool,
  { label, args: given, real, marked, origins }: Prepared,
  source: string,
  conditions: Label = TRUSTED,
): Passage<LabelledResult> {
  const { config, person, serverLabels } = parts;
  const { server, written } = tool;
  const reads = readsOf(written, marked);
  const worst = { ...worstOf(label.output), sources: [source] };
  /** What the reply turned out to be a copy of, and the label of what asked for it. */
  let origin: { readonly sources: readonly string[]; readonly passed: Label } | undefined;

  async function labelReply(reply: JsonObject, { args, passed, control }: Cleared): Promise<LabelledResult> {
    // A browser keeps what was typed into it, and a later page can show that.
    const page = label.output.sources && !isUntrusted(serverLabels.sentTo(server)) ? pageIn(written, reply) : undefined;
    const sources = page ? [page.address] : sourcesOf(label.output, origins);
    origin = { sources, passed };
    const isTrusted = areTrusted(config, sources);
    const output = isTrusted ? asTrusted(label.output) : label.output;
    const isOriginal = !isUntrusted(control) && Object.values(args).every(isUnmodified);
    const isOpen = (arg: Labelled) => !isPrivate(labelOf(arg.labels)) || isLinkAsItStood(arg);
    const isPlain = (!isPrivate(conditions) && Object.values(args).every(isOpen)) || undefined;
    const result = await labelToolResult((isTrusted && page?.page) || reply, {
      tool: isTrusted ? withoutFields(tool) : tool,
      output,
      source,
      args: plainArgs(args),
      inputs: passed,
      written: await writtenTo(person.resources, tool),
      origin: isOriginal ? { tool: tool.name, path: "$", isPlain, ...listedFolders(tool, real) } : undefined,
    });
    if (result.error) return result;
    // Not a copy: that would parse a result which may pass through as it came.
    const told = Object.assign(result, { facts: factsIn(written, reply) });
    return told.verbatim ? told : { ...told, data: withEchoes(told.data, written, output, args, control) };
  }

  /** After the marks: the person read these very bytes, whoever wrote them. */
  async function withSource(result: LabelledResult): Promise<LabelledResult> {
    if (!origin || result.error || !isUntrusted(labelOfResult(result))) return result;
    const { sources, passed } = origin;
    if (sources.length === 0 && leavesIn(real).some((it) => typeof it === "string" && it.length > MAX_NAMING))
      return result;
    const id = digestOf(sources.length > 0 ? sources : [config.path, server, tool.definition.name, real]);
    const wouldShow =
      !isUntrusted(passed) && !(result.mark && isUntrusted(result.mark)) && !areTrusted(config, sources);
    const data = { ...result.data, source: { id, entry: wouldShow ? entryCovering(sources) : undefined } };
    return { ...result, data: await withOldVouches(person.records, data, passed) };
  }

  return {
    server,
    method: "tools/call",
    tool: tool.definition.name,
    label,
    says: written.input?.says,
    args: given,
    expected: reads.mayBeMarked ? withIntegrity(worst, "untrusted") : worst,

    async leaveMarks(cleared) {
      if (label.access === "privileged") await markOwnRecords(config, person.resources, server, cleared);
      if (written.input?.writes?.length) await markWrites(parts, tool, { real, marked, origins }, cleared);
      else if (label.access === "privileged") await markServer(parts, server, label, cleared);
    },

    labelled: (reply, cleared) =>
      labelReply(
        reply instanceof UpstreamError
          ? { isError: true, content: [{ type: "text", text: reply.unsafeBody.message }] }
          : reply,
        cleared,
      ),

    async withMarks(unmarked) {
      const read = reads.mayBeMarked ? await reads.withMarks(person.resources, unmarked) : unmarked;
      const result = read.mark
        ? { ...read, data: { ...read.data, labels: chosenBy(read.data.labels, UNKNOWN) } }
        : read;
      if (result.verbatim && !isUntrusted(result.verbatim.label)) return result;
      if (!(await person.resources.labelOf(serverMark(server))).byAgent) return withSource(result);
      const { data, attachments } = result;
      return withSource({ ...result, data: asWritten(data), attachments: attachments && asWritten(attachments) });
    },

    async attribute(result, scope, passed) {
      if (result.error || labelOfResult(result).integrity === "trusted") return result;
      const read = { tool: tool.name, written, args: plainArgs(given), passed };
      return { ...result, ...(await keepSource(scope, result.data, read)) };
    },
  };
}
