import type { Config } from "../policy/schema.ts";
import type { Call, Finding } from "../core/decision.ts";
import { decide } from "../core/decide.ts";
import { own } from "../core/json/json.ts";
import { isUntrusted, type Label } from "../core/label.ts";
import { controlOf } from "../core/rules/control.ts";
import { Refusal } from "../core/refusal.ts";
import { argumentOf, isTemplate, slotsIn } from "../core/json/template.ts";
import type { ToolLabel } from "../core/tool-label.ts";
import { labelOf, type Args } from "../core/value.ts";
import { assurancesIn } from "./questions/assurances.ts";
import { seekPermit, type Request } from "./questions/permit.ts";
import { noteRecipients } from "../explain/recipients.ts";
import { digestOf } from "../store/ids.ts";
import { asAssured, offerFor } from "./assured.ts";
import { seekLeave } from "./leave.ts";
import { mayName } from "./named.ts";
import type { Trace } from "./trace.ts";
import type { Outcome, Scope } from "./types.ts";

/** No grant lets an outsider choose who receives a call, what is shared, or the payee of a tool that wants trusted values. */
function grantable({ input }: ToolLabel, args: Args, basis: string, { nameOf }: Trace) {
  const accepts = (name: string) => own(input.args, name) ?? input.integrity;
  const decisive = Object.entries(args)
    .filter(([name, { labels }]) => accepts(name) === "trusted" && isUntrusted(labelOf(labels)))
    .map(([name]) => name);
  // A name that nobody declared cannot be kept in the question, so such a call gets no grant.
  const isNameable = (name: string) => nameOf(name) === name;
  if (!decisive.every(isNameable)) return undefined;
  const entries = input.audience.flatMap((it) => (isTemplate(it) ? slotsIn(it) : it.includes(":") ? [] : [it]));
  const audience = [...new Set([...[...entries, ...input.refers].map(argumentOf), ...decisive])];
  const names = new Set([...Object.keys(input.args), ...Object.keys(args).filter(isNameable)]);
  const free = [...names].filter((name) => accepts(name) === "untrusted" && !audience.includes(name));
  return { audience, free, basis };
}

/** Puts a call to the person, or spends their answer. With no findings it passes, unless it has a question already. */
export async function ask(
  scope: Scope,
  trace: Trace,
  request: Omit<Request, "call" | "tool" | "findings">,
  findings: readonly Finding[],
): Promise<Outcome<"allow" | "trust">> {
  if (findings.length > 0) trace.findings = findings;
  const judged = { scope, request: { ...request, findings, call: trace.id, tool: trace.tool } };
  if (scope.dry) {
    scope.dry(judged);
    return { status: "refused", refusal: new Refusal("DRY_RUN", "The call was not made.", "Nothing to do.") };
  }
  const { permit, ...outcome } = await seekPermit(scope, judged.request);
  trace.permit = permit;
  if (outcome.status === "pending") trace.findings ??= outcome.approval.findings;
  return outcome;
}

/** Takes a call through the gate and, where that asks, past the person. Done gives what chose the call's arguments. */
export async function passGate(
  config: Config,
  scope: Scope,
  trace: Trace,
  { label, args, target, says }: Pick<Request, "args" | "says"> & { label: ToolLabel; target: readonly string[] },
): Promise<Outcome<Label>> {
  const { turn, caller, conditions, committed } = scope;
  const [context, added] = await Promise.all([
    turn.person.contexts.get(turn.context),
    turn.person.insiders.list(config.path),
  ]);
  const insiders = added.length > 0 ? [...config.insiders, ...added] : config.insiders;
  const facts = { caller, context: scope.context ?? context.label, conditions, committed, tool: label, args, insiders };
  const given: Call = { ...facts, mayName: await mayName(config, scope, facts) };
  trace.context = given.context;
  const first = decide(given);
  const basis = first.verdict === "ask" ? digestOf([target, label.access, label.input]) : "";
  const assured = first.verdict === "ask" ? await assurancesIn(turn.person, context) : [];
  const call = assured.length > 0 ? asAssured(given, assured, basis) : given;
  const decision = call === given ? first : decide(call);
  const isAllFixed = !committed?.free?.length && Object.keys(args).every((name) => committed?.fixed.includes(name));
  const passed = {
    status: "done",
    result: controlOf(isAllFixed ? given : { ...given, committed: undefined }),
  } as const;

  const safe = (it: Finding): Finding =>
    it.argument === undefined ? it : { ...it, argument: trace.nameOf(it.argument) };
  const findings = decision.verdict === "allow" ? [] : decision.findings.map(safe);
  const leave = decision.verdict === "ask" ? await seekLeave(config, scope, trace.tool, call, findings) : { findings };
  const mayAsk = decision.verdict === "deny" ? { ...scope, unattended: true } : scope;
  const asking = decision.verdict === "ask" && {
    grantable: grantable(label, call.args, basis, trace),
    offer: offerFor(config, call, decision.findings, basis),
    judged: call,
    says,
  };
  const request = { args: call.args, context: call === given ? context : { ...context, label: call.context }, target };
  // INVARIANT: a call that the gate allows goes this way too. It may have been denied while the gate still asked.
  const outcome = await ask(mayAsk, trace, { ...request, ...asking }, leave.findings);
  if (outcome.status === "done") await noteRecipients(turn.person, call, trace.permit !== undefined);
  if (outcome.status === "done") trace.permit ??= leave.permit ?? (call === given ? undefined : "assurance");
  else await leave.giveBack?.();
  return outcome.status === "done" ? passed : outcome;
}
