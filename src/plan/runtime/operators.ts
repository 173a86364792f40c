import type { BinaryOperator, UnaryOperator } from "acorn";
import { isText } from "../../core/json/json.ts";
import { compute, isLooselyEqual, numberOf, typeOf } from "./arithmetic.ts";
import { concat, toOperand, toPrimitive, toText } from "./convert.ts";
import { typeError } from "./errors.ts";
import type { Machine } from "./machine.ts";
import { hasMember, toKey } from "./members.ts";
import { CLEAN, join, picked } from "./taint.ts";
import { isCallable, isNullish, isPrimitive, Value, type Raw } from "./values.ts";

function read(m: Machine, a: Raw, b: Raw): void {
  if (typeof a === "string") m.budget.scan(a.length);
  if (typeof b === "string") m.budget.scan(b.length);
}

function add(m: Machine, left: Value, right: Value): Value {
  const hasText = [left, right].some(({ raw }) => isText(raw) || !isPrimitive(raw));
  const a = hasText ? toPrimitive(m, left) : toOperand(m, left);
  const b = hasText ? toPrimitive(m, right) : toOperand(m, right);
  if (hasText) {
    const text = concat(m, [toText(m, a), toText(m, b)]);
    // Had an operand been picked otherwise, the result might be a number.
    const isSure = [left, right].some(({ raw, via }) => isText(raw) && via === CLEAN);
    return isSure ? text : text.through(picked(join(left.via, right.via)));
  }
  return new Value(compute("+", a.raw, b.raw), join(a.data, b.data), join(a.via, b.via));
}

function looselyEqual(m: Machine, left: Value, right: Value): Value<boolean> {
  const converts = isPrimitive(left.raw) !== isPrimitive(right.raw) && !isNullish(left) && !isNullish(right);
  const [a, b] = converts ? [toPrimitive(m, left), toPrimitive(m, right)] : [left, right];
  read(m, a.raw, b.raw);
  return new Value(isLooselyEqual(a.raw, b.raw), join(a.taint, b.taint));
}

export function binary(m: Machine, operator: BinaryOperator, left: Value, right: Value): Value {
  switch (operator) {
    case "+":
      return add(m, left, right);
    case "===":
    case "!==":
      read(m, left.raw, right.raw);
      return new Value((left.raw === right.raw) === (operator === "==="), join(left.taint, right.taint));
    case "==":
    case "!=": {
      const { raw, data } = looselyEqual(m, left, right);
      return new Value(raw === (operator === "=="), data);
    }
    case "in":
      m.flow.mayFail(right.via, right.data);
      if (isPrimitive(right.raw)) throw typeError();
      return hasMember(m, right, toKey(m, left));
    default: {
      const a = toOperand(m, left);
      const b = toOperand(m, right);
      read(m, a.raw, b.raw);
      return new Value(compute(operator, a.raw, b.raw), join(a.taint, b.taint));
    }
  }
}

export function unary(m: Machine, operator: UnaryOperator, operand: Value): Value {
  if (operator === "!") return new Value(!operand.raw, operand.taint);
  if (operator === "void") return new Value(undefined);
  if (operator === "typeof")
    return new Value(isCallable(operand.raw) ? "function" : typeOf(operand.raw), operand.taint);
  const { raw, taint } = toOperand(m, operand);
  read(m, raw, undefined);
  return new Value(operator === "+" ? numberOf(raw) : compute(operator === "-" ? "*" : "^", raw, -1), taint);
}
