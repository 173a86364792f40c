// A call to a tool, as a passage.
import { extended } from "../core/extended.ts";
import { isTooDeep, leavesIn, sizeOf, type Json, type JsonObject } from "../core/json/json.ts";
import { isUntrusted, join, TRUSTED, withIntegrity, type Label } from "../core/label.ts";
import { wholeServer } from "../core/marks.ts";
import { Refusal } from "../core/refusal.ts";
import { blocksOf } from "../core/result/decode.ts";
import { worstOf } from "../core/result/fields.ts";
import { label as labelReply, labelOfResult, marksNeeded } from "../core/result/label.ts";
import type { SentCall } from "../core/result/types.ts";
import { plainArgs } from "../core/value.ts";
import { casesMet } from "../policy/cases.ts";
import { elsewhereOf } from "../policy/containers.ts";
import { baseOf } from "../policy/paths.ts";
import type { WrittenLabel } from "../policy/label-schema.ts";
import { digestOf } from "../store/ids.ts";
import { LONG_JSON, parseLongJson } from "../store/long-json.ts";
import { noteRead } from "../store/recent-reads.ts";
import { inTurns } from "../store/turns.ts";
import type { ServerLabels } from "./channels/server-labels.ts";
import { marksNear } from "./marks/current.ts";
import { isFromPack, planMarks, type Marker } from "./marks/leave.ts";
import { withRepeats } from "./marks/repeats.ts";
import { namedBy } from "./marks/places.ts";
import { listedFolders } from "./resolve/picks.ts";
import type { Prepared } from "./resolve/prepare.ts";
import { compiledFor } from "./result/compiled.ts";
import { aboutOf, keepSource } from "./result/keep-source.ts";
import { originOf } from "./result/origin.ts";
import { areTrusted, entryCovering } from "./result/sources.ts";
import type { Cleared, Passage } from "./send.ts";
import type { LabelledResult, ServedTool } from "./types.ts";
import { UpstreamError } from "./upstream-types.ts";
import { withOldVouches } from "./endorsements.ts";

/** A longer argument is content, and names no source for which a vouch could be remembered. */
const MAX_NAMING = 4096;

const withoutContent = (args: JsonObject): JsonObject =>
  sizeOf(args) <= MAX_NAMING
    ? args
    : Object.fromEntries(Object.entries(args).filter(([, it]) => sizeOf(it) <= MAX_NAMING));

function* parseIfLong(text: string): Generator<void, Json | undefined> {
  return text.length > LONG_JSON && /^\s*[[{]/.test(text) ? yield* parseLongJson(text) : undefined;
}

/** Whether a label has a key that only a tool with effects needs. */
const describesWrite = ({ access, input = {}, output }: WrittenLabel): boolean =>
  access === "privileged" ||
  (input.audience ?? input.integrity ?? output?.ok) !== undefined ||
  Object.keys(input.args ?? {}).length > 0;

function resultIn(reply: JsonObject | UpstreamError): JsonObject {
  if (reply instanceof UpstreamError)
    return { isError: true, content: [{ type: "text", text: reply.unsafeBody.message }] };
  if (!isTooDeep(blocksOf(reply)) && !isTooDeep(reply["structuredContent"] ?? null)) return reply;
  throw new Refusal(
    "UPSTREAM_MALFORMED",
    "The call was made, but its result is nested too deeply.",
    "Tell the person.",
  );
}

export function toolCall(
  parts: Marker & { readonly serverLabels: ServerLabels },
  tool: ServedTool,
  prepared: Prepared,
  source: string,
  conditions: Label = TRUSTED,
): Passage<LabelledResult> {
  const { config, person } = parts;
  const { server, written } = tool;
  const { label, args: given, real, marked } = prepared;
  // Both refuse, before the call is made, arguments that cannot name a resource.
  const [read, listed] = [namedBy(written.output?.reads, marked), namedBy(written.output?.lists, marked)];
  const marking = planMarks(parts, tool, prepared);
  const startedAt = Date.now();
  let size = 0;

  const sentCall = async ({ args, passed, control, knownTo }: Cleared): Promise<SentCall> => ({
    args,
    passed,
    control,
    conditions,
    server,
    tool: tool.name,
    source,
    output: knownTo?.length ? { knownTo, ...label.output } : label.output,
    rules: written.output ?? {},
    hasOutputSchema: tool.definition.outputSchema !== undefined,
    compiled: await compiledFor(tool),
    parseIfLong,
    digest: digestOf,
    // The pack has named the writes that its own trusted fields can return, and a trusted server shows more than those.
    isFromPack: isFromPack(config, tool) && !config.trustedNow().includes(wholeServer(server)),
    isWriter: label.access === "privileged" && describesWrite(written),
    read,
    listed,
    folders: listedFolders(tool, real).folders,
  });

  /** After the marks: the person read these very bytes, whoever wrote them. */
  async function withSource(result: LabelledResult, sources: string[], passed: Label): Promise<LabelledResult> {
    if (result.error || !isUntrusted(labelOfResult(result))) return result;
    if (sources.length === 0 && leavesIn(real).some((it) => typeof it === "string" && it.length > MAX_NAMING))
      return result;
    const id = digestOf(sources.length > 0 ? sources : [config.path, server, tool.definition.name, real]);
    const wouldShow =
      !isUntrusted(passed) && !(result.mark && isUntrusted(result.mark)) && !areTrusted(config, sources);
    const data = extended(result.data, { source: { id, entry: wouldShow ? entryCovering(sources) : undefined } });
    return { ...result, data: await withOldVouches(person.records, data, passed) };
  }

  return {
    server,
    method: "tools/call",
    tool: tool.definition.name,
    label,
    says: written.input?.says,
    wording() {
      const entry = config.mcpServers[server];
      const cases = casesMet(tool.label, written, real, baseOf(entry ?? { args: [] })).flatMap(
        ({ says }) => says ?? [],
      );
      return { definition: tool.definition, cases, isLocal: entry?.command !== undefined && !elsewhereOf(entry) };
    },
    args: given,
    leaveMarks: marking?.leaveMarks,
    bringsUntrusted: marking?.bringsUntrusted,
    amendments: marking?.amendments,
    savesCode: marking?.savesCode,

    async expected() {
      const worst = { ...worstOf(label.output), sources: [source] };
      if (read.length + listed.length > 0) return withIntegrity(worst, "untrusted");
      return join(worst, await person.resources.labelOf(wholeServer(server)));
    },

    async labelled(answer, cleared) {
      const { sources, reply, isTrustedServer } = await originOf(parts, tool, prepared, resultIn(answer));
      const call = await sentCall(cleared);
      size = sizeOf(reply);
      const near = await marksNear(person, marksNeeded(call), startedAt);
      const marks = isTrustedServer ? await withRepeats(person, near, call, reply) : near;
      if (isTrustedServer && read.length + listed.length === 0) {
        // Its label does not say what it reads, so it may return whatever the server's tools have written.
        const all = await parts.serverLabels.marksWithin(server);
        marks.push({ resource: wholeServer(server), label: all, names: all });
      }
      const snapshot = { marks, isFromTrustedSource: isTrustedServer === true || areTrusted(config, sources) };
      return withSource(await inTurns(labelReply(snapshot, call, reply)), sources, cleared.passed);
    },

    async attribute(result, scope, passed) {
      if (result.error) return result;
      const args = withoutContent(plainArgs(given));
      const about = { tool: tool.name, written, args, passed };
      const { data } = result;
      noteRead(scope.turn, {
        data,
        size,
        // A closure would keep the whole call alive, with its long arguments, for as long as the read is remembered.
        call: { server, tool: tool.name, source, args, about: aboutOf.bind(undefined, data, about) },
      });
      if (labelOfResult(result).integrity === "trusted") return result;
      return extended(result, await keepSource(scope, data, about));
    },
  };
}
