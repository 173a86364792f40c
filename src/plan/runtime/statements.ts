import type * as js from "acorn";
import { own } from "../../core/json/json.ts";
import type { Binding } from "../syntax/tree.ts";
import { bindPattern, store } from "./assign.ts";
import { FAULTS, Thrown } from "./errors.ts";
import { evaluate, peek } from "./expressions.ts";
import type { Region } from "./flow.ts";
import { eachLoop, testedLoop } from "./loops.ts";
import { makeError, type Machine, type Run } from "./machine.ts";
import { binary } from "./operators.ts";
import { open } from "./scope.ts";
import { Closure, UNDEFINED, Value, type Scope } from "./values.ts";

/** A `return`, `break` or `continue` on its way to the node that it leaves. */
export interface Jump {
  readonly leaves: js.Node | undefined;
  readonly value?: Value;
}

export type Step = Run<Jump | undefined>;

export const unless = (node: js.Node, jump: Jump | undefined) => (jump?.leaves === node ? undefined : jump);

function hoist(statements: readonly js.AnyNode[], scope: Scope): void {
  for (const node of statements) {
    if (node.type === "FunctionDeclaration")
      store(node.id?.binding as Binding, scope, new Value(new Closure(node, scope)));
  }
}

export function* sequence(m: Machine, statements: readonly js.AnyNode[], scope: Scope): Step {
  hoist(statements, scope);
  for (const node of statements) {
    m.at = node;
    if (m.budget.tick()) yield m.budget.rest();
    if (node.type === "ExpressionStatement") {
      yield* evaluate(m, node.expression, scope);
      continue;
    }
    const jump = yield* execute(m, node, scope);
    if (jump) return jump;
  }
  return undefined;
}

function* declaration(m: Machine, node: js.VariableDeclaration, scope: Scope): Step {
  for (const { id, init } of node.declarations) {
    if (!init) continue;
    const value = peek(m, init, scope) ?? (yield* evaluate(m, init, scope));
    if (id.binding) store(id.binding, scope, value);
    else yield* bindPattern(m, id, value, node, scope);
  }
  return undefined;
}

function* branch(m: Machine, node: js.IfStatement, scope: Scope): Step {
  const test = peek(m, node.test, scope) ?? (yield* evaluate(m, node.test, scope));
  m.flow.enter(node, scope);
  m.flow.raise(test.taint);
  const taken = test.raw ? node.consequent : node.alternate;
  const jump = taken ? yield* execute(m, taken, scope) : undefined;
  m.flow.leave();
  return jump;
}

function* choose(m: Machine, node: js.SwitchStatement, outer: Scope): Step {
  const subject = yield* evaluate(m, node.discriminant, outer);
  const scope = open(node, outer);
  const bodiesFrom = (start: number) => node.cases.slice(start).flatMap(({ consequent }) => consequent);
  hoist(bodiesFrom(0), scope);
  m.flow.enter(node, outer);
  let start = node.cases.findIndex(({ test }) => !test);
  for (const [index, { test }] of node.cases.entries()) {
    if (!test) continue;
    const matches = binary(m, "===", subject, yield* evaluate(m, test, scope));
    m.flow.raise(matches.taint);
    if (!matches.raw) continue;
    start = index;
    break;
  }
  const jump = start < 0 ? undefined : yield* sequence(m, bodiesFrom(start), scope);
  m.flow.leave();
  return unless(node, jump);
}

function* labelled(m: Machine, node: js.LabeledStatement, scope: Scope): Step {
  m.flow.enter(node, scope);
  const jump = yield* execute(m, node.body, scope);
  m.flow.leave();
  return unless(node, jump);
}

/** Runs one part of a `try` statement, and returns an exception in place of throwing it. */
function* guarded(m: Machine, region: Region, part: Step): Run<Jump | Thrown | undefined> {
  const { depth } = m;
  try {
    return yield* part;
  } catch (error) {
    if (!(error instanceof Thrown)) throw error;
    m.flow.raise(m.flow.pc, region);
    m.flow.unwindTo(region);
    m.depth = depth;
    return error;
  }
}

function* handle(m: Machine, node: js.CatchClause, { code, value }: Thrown, outer: Scope): Step {
  const scope = open(node, outer);
  const error = value ?? makeError(m, own(FAULTS, code)?.[0] ?? "Error", new Value(code), code);
  if (node.param) yield* bindPattern(m, node.param, error, node, scope);
  return yield* execute(m, node.body, scope);
}

function* attempt(m: Machine, node: js.TryStatement, scope: Scope): Step {
  const region = m.flow.enter(node, scope);
  const outerCatcher = region.catcher;
  region.catcher = region;
  let end = yield* guarded(m, region, execute(m, node.block, scope));
  if (!node.finalizer) region.catcher = outerCatcher;
  if (end instanceof Thrown && node.handler) end = yield* guarded(m, region, handle(m, node.handler, end, scope));
  region.catcher = outerCatcher;
  const { at } = m;
  if (node.finalizer) end = (yield* execute(m, node.finalizer, scope)) ?? end;
  m.at = at;
  if (end instanceof Thrown) throw end;
  m.flow.leave();
  return end;
}

function* exit(m: Machine, node: js.ReturnStatement | js.ThrowStatement, scope: Scope): Step {
  const { argument } = node;
  const value = argument ? (peek(m, argument, scope) ?? (yield* evaluate(m, argument, scope))) : UNDEFINED;
  if (node.type === "ReturnStatement") return { leaves: node.leaves, value };
  m.at = node;
  throw new Thrown("PLAN_THROWN", value);
}

function* simple(m: Machine, node: js.AnyNode, scope: Scope): Step {
  if (node.type === "ExpressionStatement") yield* evaluate(m, node.expression, scope);
  return node.leaves && { leaves: node.leaves };
}

export function execute(m: Machine, node: js.AnyNode, scope: Scope): Step {
  switch (node.type) {
    case "BlockStatement":
      return sequence(m, node.body, open(node, scope));
    case "VariableDeclaration":
      return declaration(m, node, scope);
    case "IfStatement":
      return branch(m, node, scope);
    case "ReturnStatement":
    case "ThrowStatement":
      return exit(m, node, scope);
    case "ForOfStatement":
    case "ForInStatement":
      return eachLoop(m, node, scope);
    case "ForStatement":
    case "WhileStatement":
    case "DoWhileStatement":
      return testedLoop(m, node, scope);
    case "SwitchStatement":
      return choose(m, node, scope);
    case "TryStatement":
      return attempt(m, node, scope);
    case "LabeledStatement":
      return labelled(m, node, scope);
    default:
      return simple(m, node, scope);
  }
}
