import type * as js from "acorn";
import { concat as concatText } from "../../core/handles.ts";
import { numberIn } from "./arithmetic.ts";
import type { Labelled } from "../../core/value.ts";
import { GLOBALS, KINDS } from "../library/index.ts";
import { patternLiteral } from "../library/patterns.ts";
import { assignment, keyOf, remove, update } from "./assign.ts";
import { call } from "./calls.ts";
import { concat, toList, toText } from "./convert.ts";
import { makeDict, makeList, type Machine, type Run } from "./machine.ts";
import { copyInto, getMember, toKey } from "./members.ts";
import { binary, unary } from "./operators.ts";
import { CLEAN, join, picked, type Taint } from "./taint.ts";
import { Closure, isNullish, load, UNDEFINED, Value, wrap, type Primitive, type Scope } from "./values.ts";

/** What the links of an optional chain give once it has been cut short. */
export const CUT_SHORT = new Value(undefined);

function literal(m: Machine, node: js.Literal): Value {
  if (node.regex) return patternLiteral(m, node.regex.pattern, node.regex.flags);
  if (typeof node.value === "number") return new Value(numberIn(node.raw ?? "", node.value));
  const handle = m.handles.get(node);
  return handle ? wrap(handle, m.flow.era) : new Value(node.value as Primitive);
}

function member(m: Machine, node: js.MemberExpression, owner: Value, key: string | number, keyTaint?: Taint): Value {
  m.at = node.property;
  return getMember(m, owner, key, keyTaint);
}

/** Whether an optional chain ends at this link. The rest of the chain depends on that. */
export function cutsShort(m: Machine, link: { optional: boolean }, value: Value): boolean {
  if (value === CUT_SHORT) return true;
  if (link.optional) m.flow.raiseByKind(value);
  return link.optional && isNullish(value);
}

/**
 * The value of a name, a literal or a plain path, which is most of any plan: they cannot wait, so they need no
 * generator. For anything else it does nothing, and `evaluate` has to be used.
 */
export function peek(m: Machine, node: js.AnyNode, scope: Scope): Value | undefined {
  if (node.type === "Literal") return literal(m, node);
  if (node.type === "Identifier" && node.binding) return m.flow.read(node.binding, scope);
  if (node.builtin !== undefined) return GLOBALS.get(node.builtin);
  if (node.type !== "MemberExpression" || node.computed || node.optional) return undefined;
  const owner = peek(m, node.object, scope);
  return owner && member(m, node, owner, (node.property as js.Identifier).name);
}

function* memberExpression(m: Machine, node: js.MemberExpression, scope: Scope): Run<Value> {
  const owner = peek(m, node.object, scope) ?? (yield* evaluate(m, node.object, scope));
  if (cutsShort(m, node, owner)) return CUT_SHORT;
  if (!node.computed) return member(m, node, owner, (node.property as js.Identifier).name);
  const key = toKey(m, peek(m, node.property, scope) ?? (yield* evaluate(m, node.property, scope)));
  return member(m, node, owner, key.raw, key.taint);
}

function* chain(m: Machine, node: js.ChainExpression, scope: Scope): Run<Value> {
  m.flow.enter(node, scope);
  const value = yield* evaluate(m, node.expression, scope);
  return m.flow.leaveWith(value === CUT_SHORT ? UNDEFINED : value);
}

function* binaryExpression(m: Machine, node: js.BinaryExpression, scope: Scope): Run<Value> {
  const left = peek(m, node.left, scope) ?? (yield* evaluate(m, node.left, scope));
  if (node.operator === "instanceof") return new Value(KINDS.get(node.right.builtin ?? "")?.(left.raw), left.taint);
  const right = peek(m, node.right, scope) ?? (yield* evaluate(m, node.right, scope));
  return binary(m, node.operator, left, right);
}

function* unaryExpression(m: Machine, node: js.UnaryExpression, scope: Scope): Run<Value> {
  if (node.operator === "delete") return yield* remove(m, node, scope);
  return unary(m, node.operator, peek(m, node.argument, scope) ?? (yield* evaluate(m, node.argument, scope)));
}

/** Whether `&&`, `||` or `??` goes on to its right side. The current region depends on that. */
export function goesOn(m: Machine, operator: string, left: Value): boolean {
  if (operator.startsWith("??")) {
    m.flow.raiseByKind(left);
    return isNullish(left);
  }
  m.flow.raise(left.taint);
  return Boolean(left.raw) === operator.startsWith("&&");
}

function* logical(m: Machine, node: js.LogicalExpression, scope: Scope): Run<Value> {
  const left = peek(m, node.left, scope) ?? (yield* evaluate(m, node.left, scope));
  m.flow.enter(node.right, scope);
  if (!goesOn(m, node.operator, left)) return m.flow.leaveWith(left);
  return m.flow.leaveWith(peek(m, node.right, scope) ?? (yield* evaluate(m, node.right, scope)));
}

function* conditional(m: Machine, node: js.ConditionalExpression, scope: Scope): Run<Value> {
  const test = peek(m, node.test, scope) ?? (yield* evaluate(m, node.test, scope));
  m.flow.enter(node, scope);
  m.flow.raise(test.taint);
  const taken = test.raw ? node.consequent : node.alternate;
  return m.flow.leaveWith(peek(m, taken, scope) ?? (yield* evaluate(m, taken, scope)));
}

function* template(m: Machine, node: js.TemplateLiteral, scope: Scope): Run<Value> {
  const parts: Value<string>[] = [];
  for (const [index, quasi] of node.quasis.entries()) {
    const handle = m.handles.get(quasi);
    if (node.quasis.length === 1) return handle ? wrap(handle, m.flow.era) : new Value(quasi.value.cooked);
    parts.push(handle ? handleText(m, handle) : new Value(quasi.value.cooked ?? ""));
    const part = node.expressions[index];
    if (part) parts.push(toText(m, peek(m, part, scope) ?? (yield* evaluate(m, part, scope))));
  }
  return concat(m, parts);
}

const handleText = (m: Machine, item: Labelled): Value<string> =>
  wrap(typeof item.value === "string" ? item : concatText([item]), m.flow.era) as Value<string>;

/** The items of a list or the arguments of a call, and a label that covers how many were spread into them. */
export function* gather(m: Machine, nodes: readonly (js.AnyNode | null)[], scope: Scope): Run<[Value[], Taint]> {
  let values: Value[] = [];
  let spread = CLEAN;
  for (const node of nodes) {
    if (node?.type === "SpreadElement") {
      const list = toList(m, yield* evaluate(m, node.argument, scope));
      yield* load(m, list.raw);
      m.budget.handle(values.length + list.raw.items.length);
      values = values.concat(list.raw.items);
      spread = join(spread, m.flow.extent(list));
    } else {
      values.push(node ? (peek(m, node, scope) ?? (yield* evaluate(m, node, scope))) : UNDEFINED);
    }
  }
  return [values, spread];
}

function* array(m: Machine, node: js.ArrayExpression, scope: Scope): Run<Value> {
  return makeList(m, ...(yield* gather(m, node.elements, scope)));
}

function* object(m: Machine, node: js.ObjectExpression, scope: Scope): Run<Value> {
  const made = makeDict(m);
  for (const part of node.properties) {
    if (part.type === "SpreadElement") {
      copyInto(m, made, yield* evaluate(m, part.argument, scope));
      continue;
    }
    const isPlain = !part.computed && part.key.type === "Identifier";
    const key = isPlain ? new Value((part.key as js.Identifier).name) : yield* keyOf(m, part.key, true, scope);
    const value = peek(m, part.value, scope) ?? (yield* evaluate(m, part.value, scope));
    made.raw.set(String(key.raw), value, key.taint);
    made.raw.over = join(made.raw.over, picked(key.taint));
  }
  return made;
}

function* sequence(m: Machine, node: js.SequenceExpression, scope: Scope): Run<Value> {
  const [values] = yield* gather(m, node.expressions, scope);
  return values.at(-1) as Value;
}

// oxlint-disable-next-line require-yield -- gives a value that is at hand the form of a computation
function* ready(value: Value): Run<Value> {
  return value;
}

export function evaluate(m: Machine, node: js.AnyNode, scope: Scope): Run<Value> {
  m.budget.spend(1);
  switch (node.type) {
    case "CallExpression":
    case "NewExpression":
      return call(m, node, scope);
    case "BinaryExpression":
      return binaryExpression(m, node, scope);
    case "LogicalExpression":
      return logical(m, node, scope);
    case "AssignmentExpression":
      return assignment(m, node, scope);
    case "UpdateExpression":
      return update(m, node, scope);
    case "UnaryExpression":
      return unaryExpression(m, node, scope);
    case "ConditionalExpression":
      return conditional(m, node, scope);
    case "ChainExpression":
      return chain(m, node, scope);
    case "TemplateLiteral":
      return template(m, node, scope);
    case "ArrayExpression":
      return array(m, node, scope);
    case "ObjectExpression":
      return object(m, node, scope);
    case "SequenceExpression":
      return sequence(m, node, scope);
    case "ArrowFunctionExpression":
    case "FunctionExpression":
      return ready(new Value(new Closure(node, scope)));
    default: {
      const value = peek(m, node, scope);
      return value ? ready(value) : memberExpression(m, node as js.MemberExpression, scope);
    }
  }
}
