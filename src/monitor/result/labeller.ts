import {
  isObject,
  isText as isPlainText,
  isTooDeep,
  wrapperKey,
  type Json,
  type JsonObject,
} from "../../core/json/json.ts";
import { isUntrusted, join, withIntegrity, type Label } from "../../core/label.ts";
import { LONG_JSON, parseLongJson } from "../../store/long-json.ts";
import { Refusal } from "../../core/refusal.ts";
import { isMixed, labelResult, worstOf } from "../../core/result/fields.ts";
import { shapeOf, type Shape } from "../../core/result/shape.ts";
import type { OutputLabel } from "../../core/tool-label.ts";
import { labelled, labelOf, type Labelled, type Origin } from "../../core/value.ts";
import { inTurns } from "../../store/turns.ts";
import type { ToolResult } from "../upstream-types.ts";
import { blocksOf, embeddedIn, errorCode, groupNames, isText, jsonIn, parsed, textIn } from "./decode.ts";
import { asWanted } from "./numerals.ts";
import { isForgeable } from "../resolve/picks.ts";
import type { Validate } from "../../policy/schemas.ts";
import type { LabelledResult, ServedTool } from "../types.ts";

const BLOCK_TYPES = ["text", "image", "audio", "resource", "resource_link"];

export interface Made {
  readonly tool: ServedTool;
  /** After cases. */
  readonly output: OutputLabel;
  readonly source: string;
  readonly args: JsonObject;
  /** The join of the arguments' labels. */
  readonly inputs: Label;
  /** The mark that `trustedIf` depends on. */
  readonly written?: Label | undefined;
  /** Undefined if the result could echo what a model wrote after reading untrusted text. */
  readonly origin: Origin | undefined;
}

interface Compiled {
  readonly plain: Shape;
  /** With the pinned `outputSchema`, or the parse rule's groups. */
  readonly declared: Shape;
  readonly checks: ReadonlyMap<JsonObject, Validate | undefined>;
}

const compiledTools = new WeakMap<ServedTool, Compiled>();

async function compileFor(tool: ServedTool): Promise<Compiled> {
  const { output } = tool.label;
  const schemas = Object.values(output.fields).flatMap(({ schema }) => (schema ? [schema] : []));
  const validator = schemas.length > 0 ? await import("../../policy/validator.ts") : undefined;
  const check = (schema: JsonObject) => {
    try {
      return validator?.compile(schema, true);
    } catch {
      return undefined;
    }
  };
  const rule = tool.written.output?.parse;
  const groups = rule && { items: { properties: Object.fromEntries(groupNames(rule).map((name) => [name, {}])) } };
  const compiled = {
    plain: shapeOf(output),
    declared: shapeOf(output, rule ? (rule.as === "records" ? groups : undefined) : tool.definition.outputSchema),
    checks: new Map(schemas.map((schema) => [schema, check(schema)])),
  };
  compiledTools.set(tool, compiled);
  return compiled;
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

/** The data is `structuredContent`, else the text, parsed when it is JSON. */
function dataIn(result: JsonObject): { value: Json; text?: string } {
  const [structured, text] = [result["structuredContent"], textIn(result)];
  // Many servers only wrap their text, as `{ content }` or `{ result }`. A copy of a file must not hold the wrapper.
  if (structured !== undefined)
    return { value: structured, ...(wrapperKey(structured, text) !== undefined && { text }) };
  const value = jsonIn(text) ?? text;
  // A number that does not survive parsing, such as a long id, stays as it was written.
  if (typeof value === "number" && String(value) !== text.trim()) return { value: text };
  return typeof value === "string" ? { value: isPlainText(value) ? value : text } : { value, text };
}

/** The same for a long list or object in the text, which is parsed while other calls get their turns. */
async function longDataIn(result: JsonObject): Promise<{ value: Json; text: string } | undefined> {
  const text = result["structuredContent"] === undefined ? textIn(result) : "";
  const value = text.length > LONG_JSON && /^\s*[[{]/.test(text) ? await inTurns(parseLongJson(text)) : undefined;
  return value === undefined ? undefined : { value, text };
}

/** Turns what a server returned into labelled data. */
export async function labelToolResult(result: JsonObject, made: Made): Promise<LabelledResult> {
  const { tool, inputs, source, origin } = made;
  const output = tightened(made.output, result["_meta"]);
  const whole = join({ ...worstOf(output), sources: [source] }, inputs);
  const hidden = withIntegrity(whole, "untrusted");
  const mixed = isMixed(output, inputs);
  const opaque = (data: { value: Json }, label: Label): Labelled => ({ ...data, labels: { label, origin } });

  const all = blocksOf(result);
  const structured = result["structuredContent"];
  if (isTooDeep(all) || isTooDeep(structured ?? null)) {
    throw new Refusal(
      "UPSTREAM_MALFORMED",
      "The call was made, but its result is nested too deeply.",
      "Tell the person.",
    );
  }
  const error = errorCode(tool.written, result);
  // Its path is not one that a label's `picks` can name.
  if (error) return { tool: tool.name, error, data: labelled(textIn(result) || (structured ?? all), hidden) };

  const rule = tool.written.output?.parse;
  const embedded = tool.written.output?.embedded ? embeddedIn(result) : undefined;
  const isDescribed =
    (rule ?? embedded) !== undefined || output.readers !== undefined || Object.keys(output.fields).length > 0;
  const others = all.filter((block) => (embedded ? block !== embedded.block : !isText(block)));
  const isBlocks = others.length > 0 && structured === undefined && !isDescribed;
  const blocks = (isBlocks ? all : others).map((it) => BLOCK_TYPES.find((type) => isObject(it) && it["type"] === type));
  const attachments = others.length > 0 && !isBlocks ? labelled(others, mixed ? hidden : whole) : undefined;
  const rest = {
    tool: tool.name,
    attachments,
    ...(others.length > 0 && { blocks: blocks.map((it) => it ?? "other") }),
  };
  const verbatimIf = (label: Label) =>
    !mixed && label.integrity === "trusted" ? { result: { content: [], ...result } as ToolResult, label } : undefined;

  if (!isDescribed && (structured === undefined || !tool.definition.outputSchema) && (isBlocks || !mixed)) {
    let data: Labelled | undefined;
    // A result that passes through is never parsed.
    return {
      ...rest,
      verbatim: verbatimIf(whole),
      get data() {
        return (data ??= opaque(isBlocks ? { value: all } : dataIn(result), whole));
      },
    };
  }

  const byRule = embedded?.text ?? (rule && (await inTurns(parsed(rule, result))));
  if (rule && byRule === undefined) return { ...rest, data: labelled(dataIn(result).value, hidden) };
  const found = byRule === undefined ? ((await longDataIn(result)) ?? dataIn(result)) : { value: byRule };
  const number = asWanted(output.fields["$"]?.schema, found.value);
  const data = number === found.value ? found : { value: number, text: found.value as string };
  const { plain, declared, checks } = compiledTools.get(tool) ?? (await compileFor(tool));
  const labelling = labelResult(data.value, {
    output,
    shape: rule || structured !== undefined || isObject(data.value) ? declared : plain,
    source,
    args: made.args,
    inputs,
    written: made.written?.integrity,
    forgeable: isForgeable(rule),
    accepts: (schema, value) =>
      checks.get(schema) !== undefined && checks.get(schema)?.(asWanted(schema, value)) === undefined,
  });
  const labels = await inTurns(labelling);
  const label = labelOf(labels);
  // JSON text can hold more than its value does, under a repeated key. No schema has checked that part.
  const kept = mixed && !isUntrusted(label) ? { value: data.value } : data;
  const verbatim = verbatimIf(attachments ? join(label, whole) : label);
  return { ...rest, data: { ...kept, labels: { ...labels, origin } }, verbatim };
}
