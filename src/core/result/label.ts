// The labels of a tool's reply: what the tool's label and arguments say, and then the marks on what was read.
import { extended } from "../extended.ts";
import { bearingOn } from "../items.ts";
import { isObject, type Json, type JsonObject } from "../json/json.ts";
import { isPrivate, isUntrusted, join, TRUSTED, withIntegrity, type Label } from "../label.ts";
import { indexOf, ownRecords, wholeServer, type MarkIndex } from "../marks.ts";
import { isLinkAsItStood } from "../text/own-links.ts";
import type { OutputLabel } from "../tool-label.ts";
import { labelled, labelOf, partsOf, plainArgs, type Labelled, type Origin } from "../value.ts";
import { blocksOf, dataIn, embeddedIn, errorCode, isText, parsed, textIn } from "./decode.ts";
import { factsIn, withEchoes } from "./facts.ts";
import { isMixed, labelResult, worstOf } from "./fields.ts";
import { isReceipt, markOnFreeText, withMarks } from "./marked.ts";
import { asWanted } from "./numerals.ts";
import { isForgeable } from "./rules.ts";
import type { LabelledResult, ReplySnapshot, SentCall, ToolResult } from "./types.ts";

const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];

/** Fields tell an outsider's parts from the server's, and a trusted source has no outsider. */
export const asTrusted = (output: OutputLabel): OutputLabel => ({ ...output, integrity: "trusted", fields: {} });

/** Whether all that is untrusted in a value stands as a server returned it. */
export const isUnmodified = (item: Labelled): boolean =>
  !isUntrusted(labelOf(item.labels)) ||
  (item.labels.origin !== undefined && !labelOf(item.labels).byAgent) ||
  (!isUntrusted(item.labels.label) && partsOf(item).every(isUnmodified));

export const labelOfResult = (result: LabelledResult): Label => result.verbatim?.label ?? labelOf(result.data.labels);

/** The resources whose marks a snapshot must hold. */
export function marksNeeded({ server, output, read, listed }: SentCall): string[] {
  const hasOwnRecords = Object.values(output.fields).some(({ trustedIf }) => trustedIf);
  return [...read, ...listed, wholeServer(server), ...(hasOwnRecords ? [ownRecords(server)] : [])];
}

/** A server's own hints can only make a label stricter. */
function tightened(output: OutputLabel, meta: Json | undefined): OutputLabel {
  if (!isObject(meta)) return output;
  const hints = [meta["ifc"], meta["io.modelcontextprotocol/trust-annotations"]].filter(isObject);
  const isOutside = hints.some((it) => it["integrity"] === "untrusted" || it["untrusted"] || it["openWorldHint"]);
  const isSecret = hints.some(
    ({ confidentiality = "public", sensitive, privateHint }) =>
      [confidentiality].flat().some((it) => it !== "public") || sensitive || privateHint,
  );
  return { ...output, ...(isOutside && { integrity: "untrusted" }), ...(isSecret && { confidentiality: "private" }) };
}

/** Undefined if the reply could echo what a model wrote after reading untrusted text. */
function originOf({ tool, args, control, conditions, folders }: SentCall): Origin | undefined {
  if (isUntrusted(control) || !Object.values(args).every(isUnmodified)) return undefined;
  const isOpen = (arg: Labelled) => !isPrivate(labelOf(arg.labels)) || isLinkAsItStood(arg);
  const isPlain = (!isPrivate(conditions) && Object.values(args).every(isOpen)) || undefined;
  return { tool, path: "$", isPlain, ...(folders && { folders }) };
}

/** How one reply is to be labelled. */
interface Terms {
  readonly call: SentCall;
  readonly output: OutputLabel;
  readonly compiled: SentCall["compiled"]["usual"];
  readonly marks: MarkIndex;
  /** What unplaced writes have left on the server's trusted free text. */
  readonly onFreeText: Label;
  /** Covers any part of the reply, before the marks on what was read. */
  readonly whole: Label;
}

/** The reply's data, with a label for each part that the tool's label tells apart. */
function* labelledByPart(terms: Terms, reply: JsonObject, byRule: Json | undefined): Generator<void, Labelled> {
  const { call, output, compiled, marks, onFreeText } = terms;
  const { parse } = call.rules;
  const text = byRule === undefined && reply["structuredContent"] === undefined ? textIn(reply) : "";
  const long = yield* call.parseIfLong(text);
  const found = byRule !== undefined ? { value: byRule } : long === undefined ? dataIn(reply) : { value: long, text };
  const number = asWanted(output.fields["$"]?.schema, found.value);
  const data = number === found.value ? found : { value: number, text: found.value as string };
  const isDeclared = parse !== undefined || reply["structuredContent"] !== undefined || isObject(data.value);
  const labels = yield* labelResult(data.value, {
    output,
    shape: isDeclared ? compiled.declared : compiled.plain,
    source: call.source,
    args: plainArgs(call.args),
    inputs: call.passed,
    onFreeText,
    written: marks.on([ownRecords(call.server)]).integrity,
    forgeable: isForgeable(parse),
    accepts: (schema, value) => compiled.accepts(schema, asWanted(schema, value)),
  });
  // JSON text can hold more than its value does, under a repeated key. No schema has checked that part.
  const dropsText = isMixed(output, join(call.passed, onFreeText)) && !isUntrusted(labelOf(labels));
  return extended(dropsText ? { value: data.value } : data, { labels: extended(labels, { origin: originOf(call) }) });
}

function* labelledSuccess(terms: Terms, reply: JsonObject): Generator<void, LabelledResult> {
  const { call, output, onFreeText, whole } = terms;
  const { parse } = call.rules;
  const hidden = withIntegrity(whole, "untrusted");
  const mixed = isMixed(output, join(call.passed, onFreeText));
  const isStructured = reply["structuredContent"] !== undefined;
  const embedded = call.rules.embedded ? embeddedIn(reply) : undefined;
  const isDescribed = (parse ?? embedded ?? output.readers) !== undefined || Object.keys(output.fields).length > 0;

  const all = blocksOf(reply);
  const others = all.filter((block) => (embedded ? block !== embedded.block : !isText(block)));
  const isBlocks = others.length > 0 && !isStructured && !isDescribed;
  const typeOf = (block: Json) => BLOCK_TYPES.find((type) => isObject(block) && block["type"] === type) ?? "other";
  const attachments = others.length > 0 && !isBlocks ? labelled(others, mixed ? hidden : whole) : undefined;
  const besides = {
    tool: call.tool,
    facts: factsIn(call.rules, reply),
    attachments,
    ...(others.length > 0 && { blocks: (isBlocks ? all : others).map(typeOf) }),
  };
  function verbatimIf(label: Label): LabelledResult["verbatim"] {
    if (mixed || label.integrity !== "trusted") return undefined;
    const isFixed = output.confidentiality === "private" && others.length === 0 && isReceipt(call, reply);
    return { result: { content: [], ...reply } as ToolResult, label, echoes: isFixed ? call.passed : undefined };
  }
  const echoing = (data: Labelled) => withEchoes(data, call, output, onFreeText);

  if (!isDescribed && !(isStructured && call.hasOutputSchema) && (isBlocks || !mixed)) {
    const verbatim = verbatimIf(whole);
    const labels = { label: whole, origin: originOf(call) };
    const read = (): Labelled => ({ labels, ...(isBlocks ? { value: all } : dataIn(reply)) });
    if (!verbatim) return { data: echoing(read()), ...besides };
    let data: Labelled | undefined;
    // A result that passes through is never parsed.
    return {
      verbatim,
      get data() {
        return (data ??= read());
      },
      ...besides,
    };
  }

  const byRule = embedded?.text ?? (parse && (yield* parsed(parse, reply)));
  if (parse && byRule === undefined) return { ...besides, data: echoing(labelled(dataIn(reply).value, hidden)) };
  const data = yield* labelledByPart(terms, reply, byRule);
  const verbatim = verbatimIf(join(labelOf(data.labels), attachments ? whole : TRUSTED));
  return { data: verbatim ? data : echoing(data), verbatim, ...besides };
}

/** An error may quote anything. It has no origin, so no label's `picks` can name it. */
function labelledError({ call, whole }: Terms, reply: JsonObject, error: string): LabelledResult {
  const body = textIn(reply) || (reply["structuredContent"] ?? blocksOf(reply));
  return { tool: call.tool, error, data: labelled(body, withIntegrity(whole, "untrusted")) };
}

/** Labels what a tool returned. It yields wherever it can pause, so that a long reply holds up no other call. */
export function* label(snapshot: ReplySnapshot, call: SentCall, reply: JsonObject): Generator<void, LabelledResult> {
  const { isFromTrustedSource } = snapshot;
  const output = tightened(isFromTrustedSource ? asTrusted(call.output) : call.output, reply["_meta"]);
  const compiled = isFromTrustedSource ? call.compiled.ofSource : call.compiled.usual;
  const bearing = bearingOn(snapshot.marks, call.server, call.read);
  const marks = indexOf(bearing);
  const onFreeText = markOnFreeText(marks, call, reply);
  const onWhole = output.integrity === "untrusted" ? TRUSTED : onFreeText;
  const whole = join(join({ ...worstOf(output), sources: [call.source] }, call.passed), onWhole);
  const terms = { call, output, compiled, marks, onFreeText, whole };

  const error = errorCode(call.rules, reply);
  const result = error ? labelledError(terms, reply, error) : yield* labelledSuccess(terms, reply);
  return withMarks(bearing, call, result, onWhole);
}
