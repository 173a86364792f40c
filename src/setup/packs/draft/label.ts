// From a judgement to the label that is saved, and back.
import type { WrittenLabel } from "../../../policy/label-schema.ts";
import { digestOfTool, withDefaults } from "../../../policy/labels.ts";
import { isAddressee, isPlainName } from "./arguments.ts";
import { does, isDestination, possibleContent, takes, type Judgement } from "./judge.ts";
import { filePathsOf, fileWrites, ownResult, readsOf, subjectOf, writesOf } from "./resources.ts";
import type { Server, Tool } from "./server.ts";
import { ADDRESSED, hasAny, OF_REQUEST, SENDS, WEB } from "./words.ts";

/** Many servers report a failure as an ordinary result. */
const ERRORS = { FAILED: String.raw`(?i)\s*(error\b|failed\b|\{\s*"(error"\s*:\s*["{]|(success|ok)"\s*:\s*false))` };

/** A service shows a post or a ticket to people whom no argument names, whatever link or address it carries. */
function namesAllReceivers({ isLocal }: Server, tool: Tool): boolean {
  if (!does(tool, SENDS)) return isLocal || (hasAny(tool.words, ADDRESSED) && tool.args.some(isAddressee));
  return takes(tool, "recipient") || tool.words.every((word) => OF_REQUEST.has(word));
}

/** Where no argument is known to name all who get the call, it goes to anyone. */
function audienceOf(server: Server, tool: Tool, { effect }: Judgement): string[] {
  const named = tool.args.filter(({ addresses }) => addresses.length > 0);
  const isAll = effect === "reads" ? takes(tool, "url") : namesAllReceivers(server, tool);
  const places = named.flatMap((it) => (effect !== "reads" || it.role === "url" ? it.addresses : []));
  return isAll && !takes(tool, "code") && places.every((it) => /^[\w.*[\]-]+$/.test(it)) ? places : [];
}

function saysOf(server: Server, tool: Tool, audience: readonly string[]): string[] {
  const action = tool.words.join(" ").replace(/^./, (letter) => letter.toUpperCase());
  const subject = subjectOf(server, tool);
  const fuller = [audience.length > 0 && `${action} to {@audience}`, subject && `${action} {${subject.name}}`];
  return action === "" ? [] : [...fuller.filter((it) => typeof it === "string"), action];
}

const ifAny = <T>(key: string, list: readonly T[]) => (list.length > 0 ? { [key]: list } : {});

/** INVARIANT: a draft trusts no result, and accepts untrusted text only in the judgement's `content`. */
export function labelFor(server: Server, tool: Tool, judged: Judgement): WrittenLabel {
  const { effect, sendsOut } = judged;
  const audience = sendsOut ? audienceOf(server, tool, judged) : [];
  const paths = filePathsOf(server, tool);
  const attached = tool.args.filter((it) => it.isAttachment || paths.includes(it));
  const drafted = digestOfTool(tool.definition);
  const input = {
    confidentiality: sendsOut ? ("public" as const) : ("private" as const),
    ...ifAny("audience", audience),
    ...ifAny(
      "paths",
      paths.map(({ name }) => name),
    ),
  };
  if (effect === "reads") {
    // Its server's being trusted must not make the web so.
    const readsOutside = takes(tool, "url") || hasAny(tool.words, WEB);
    const output = {
      ...(readsOutside && { integrity: "untrusted" as const }),
      ...ifAny("reads", readsOf(server, tool)),
    };
    // With a place to save its result in, it writes.
    const saves = tool.args.filter(isDestination).map(({ name }) => name);
    const cases = saves.map((name) => ({ when: { [name]: { except: "" } }, access: "privileged" }));
    return {
      access: "bounded",
      input: {
        ...input,
        ...ifAny(
          "writes",
          fileWrites(server, tool, false).map((it) => ({ ...it, from: ownResult(tool) })),
        ),
      },
      ...(Object.keys(output).length > 0 && { output }),
      ...ifAny("cases", cases),
      drafted,
    };
  }
  const content = effect === "grave" ? [] : possibleContent(tool).filter((name) => judged.content.includes(name));
  // A local tool that may also be given a link or a guest sends nothing out without one.
  const onlyIfAddressed = audience.length > 0 && server.isLocal && !does(tool, SENDS) && !tool.hints["openWorldHint"];
  const refers = attached.filter((it) => sendsOut && !onlyIfAddressed && isPlainName(it.name) && !isDestination(it));
  const [writes, subject] = [writesOf(server, tool, { ...judged, content }), subjectOf(server, tool)];
  // A file that the proxy cannot find on this machine is still judged by its name.
  const isUnseenFile = subject?.role === "path" && !writes.some(({ resource }) => resource.startsWith("file:"));
  const files = isUnseenFile ? content.map((name) => [name, `{${subject.name}}`] as const) : [];
  return {
    access: "privileged",
    input: {
      ...input,
      ...(onlyIfAddressed && { unaddressed: "private" }),
      ...(effect === "grave" && { integrity: "trusted" }),
      ...(content.length > 0 && { args: Object.fromEntries(content.map((name) => [name, "untrusted"])) }),
      ...ifAny(
        "refers",
        refers.map(({ name }) => name),
      ),
      ...ifAny("writes", writes),
      ...(files.length > 0 && { files: Object.fromEntries(files) }),
      ...ifAny("says", saysOf(server, tool, audience)),
    },
    output: { ok: true, errors: ERRORS },
    drafted,
  };
}

/** What a saved label says, as a line of the screen. */
export function judgementIn(written: WrittenLabel, isSetLocal = false): Judgement {
  const { access, input } = withDefaults(written);
  const effect = access === "bounded" ? "reads" : input.integrity === "trusted" ? "grave" : "changes";
  const content = Object.keys(input.args).filter((name) => effect === "changes" && input.args[name] === "untrusted");
  const staysHere = isSetLocal && !written.input?.confidentiality && input.audience.length === 0;
  return { effect, sendsOut: input.confidentiality === "public" && !staysHere, content };
}

/** A label that was written by hand, with only those keys changed that a line speaks of. */
export function correctedLabel(
  written: WrittenLabel,
  tool: Tool,
  { effect, sendsOut, content }: Judgement,
): WrittenLabel {
  const { integrity, args = {}, ...input } = written.input ?? {};
  const texts =
    effect === "changes" ? content.filter((it) => args[it] === "untrusted" || possibleContent(tool).includes(it)) : [];
  return {
    ...written,
    access: effect === "reads" ? "bounded" : "privileged",
    input: {
      ...input,
      confidentiality: sendsOut ? "public" : "private",
      integrity: effect === "grave" ? "trusted" : effect === judgementIn(written).effect ? integrity : undefined,
      args: Object.fromEntries([
        ...Object.entries(args).filter(([, accepted]) => accepted !== "untrusted"),
        ...texts.map((name) => [name, "untrusted"] as const),
      ]),
    },
  };
}
