import type * as js from "acorn";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { CONSTRUCTORS, methodOf } from "../library/index.ts";
import { isReserved } from "../syntax/methods.ts";
import { memberName } from "../syntax/tree.ts";
import { bindPattern, keyOf, store } from "./assign.ts";
import { MAX_CALL_DEPTH, tooDeep } from "./budget.ts";
import { typeError } from "./errors.ts";
import { CUT_SHORT, cutsShort, evaluate, gather, peek } from "./expressions.ts";
import { makeList, type Machine, type Run } from "./machine.ts";
import { getMember } from "./members.ts";
import { open } from "./scope.ts";
import { execute } from "./statements.ts";
import { CLEAN, join } from "./taint.ts";
import { callTool } from "./tool-call.ts";
import { Closure, Dict, isCallable, isUnread, load, UNDEFINED, Value, type Native, type Scope } from "./values.ts";

function* runClosure(m: Machine, closure: Closure, args: Value[]): Run<Value> {
  const { node } = closure;
  if (++m.depth > MAX_CALL_DEPTH) throw tooDeep();
  if (m.budget.tick()) yield m.budget.rest();
  const scope = open(node, closure.scope);
  m.flow.enter(node, closure.scope);
  if (node.type === "FunctionExpression" && node.id?.binding) store(node.id.binding, scope, new Value(closure));
  for (let index = 0; index < node.params.length; index++) {
    const param = node.params[index] as js.Pattern;
    const arg = args[index] ?? UNDEFINED;
    if (param.binding) store(param.binding, scope, arg);
    else if (param.type !== "RestElement") yield* bindPattern(m, param, arg, node, scope);
    else yield* bindPattern(m, param.argument, makeList(m, args.slice(index)), node, scope);
  }
  const { body } = node;
  const result =
    body.type === "BlockStatement"
      ? ((yield* execute(m, body, scope))?.value ?? UNDEFINED)
      : (peek(m, body, scope) ?? (yield* evaluate(m, body, scope)));
  m.depth--;
  return m.flow.leaveWith(result);
}

function* runNative(m: Machine, callee: Value, args: Value[]): Run<Value> {
  if (typeof callee.raw !== "function") throw typeError();
  if (m.budget.tick()) yield m.budget.rest();
  for (const arg of args) m.flow.mayFail(arg.via, arg.data);
  const result = callee.raw(m, args, UNDEFINED);
  return result instanceof Value ? result : yield* result;
}

/** Calls a function value inside the current region, which must be that of a call in the code. */
export function invoke(m: Machine, callee: Value, args: Value[]): Run<Value> {
  m.flow.raise(callee.via);
  m.flow.mayFail(callee.via, callee.data);
  return callee.raw instanceof Closure ? runClosure(m, callee.raw, args) : runNative(m, callee, args);
}

const reserved = (name: string) =>
  new Refusal(
    "PLAN_UNSUPPORTED",
    words`It called a function of its own as .${fromRequest(name)}().`,
    "Give the function another name.",
  );

/** The library's methods go by the name in the code alone, so that data never chooses one. */
function libraryMethod(node: js.MemberExpression, self: Value): Native | undefined {
  const name = memberName(node);
  return name === undefined ? undefined : methodOf(self.raw, name);
}

/** Which keys an object has decides whether it is its own function that runs, or the library's. */
function* findMethod(m: Machine, node: js.MemberExpression, self: Value, scope: Scope): Run<Value> {
  const name = memberName(node);
  const method = libraryMethod(node, self);
  const key = yield* keyOf(m, node.property, node.computed, scope);
  const own = getMember(m, self, key.raw, key.taint);
  if (name !== undefined && isCallable(own.raw) && isReserved(name)) throw reserved(name);
  return method && own.raw === undefined ? new Value(method, CLEAN, own.via) : own;
}

export function* call(m: Machine, node: js.CallExpression | js.NewExpression, scope: Scope): Run<Value> {
  const target = node.callee;
  if (target.tool !== undefined) return yield* callTool(m, node, target.tool, yield* gather(m, node.arguments, scope));
  let self: Value = UNDEFINED;
  let callee: Value;
  if (node.type === "NewExpression") {
    callee = new Value(CONSTRUCTORS.get(target.builtin ?? ""));
  } else if (target.type === "MemberExpression" && target.builtin === undefined) {
    self = peek(m, target.object, scope) ?? (yield* evaluate(m, target.object, scope));
    if (cutsShort(m, target, self)) return CUT_SHORT;
    const method = self.raw instanceof Dict ? undefined : libraryMethod(target, self);
    callee = method ? new Value(method, CLEAN, self.via) : yield* findMethod(m, target, self, scope);
  } else {
    callee = peek(m, target, scope) ?? (yield* evaluate(m, target, scope));
  }
  if (node.type === "CallExpression" && cutsShort(m, node, callee)) return CUT_SHORT;
  const only = node.arguments.length === 1 ? peek(m, node.arguments[0] as js.AnyNode, scope) : undefined;
  const [args, spread] = only ? [[only], CLEAN] : yield* gather(m, node.arguments, scope);
  if (m.budget.tick()) yield m.budget.rest();
  if (isUnread(self.raw)) yield* load(m, self.raw);
  m.at = target.type === "MemberExpression" ? target.property : node;

  // Which function runs, on which object and with how many arguments: the whole call depends on these.
  const choice = join(callee.via, spread);
  m.flow.mayFail(choice, join(self.data, callee.data));
  let running: Value | Run<Value> | undefined;
  if (typeof callee.raw === "function") {
    for (const arg of args) m.flow.mayFail(arg.via, arg.data);
    running = callee.raw(m, args, self.through(spread));
  }
  if (running instanceof Value) {
    m.flow.dependedOn(node, scope, target.builtin === "Object.assign" ? join(choice, running.via) : choice);
    return running.through(choice);
  }
  m.flow.enter(node, scope);
  m.flow.raise(choice);
  return m.flow.leaveWith(yield* running ?? invoke(m, callee, args)).through(choice);
}
