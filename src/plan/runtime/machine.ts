import type { Node } from "acorn";
import type { Label } from "../../core/label.ts";
import type { Args, Labelled } from "../../core/value.ts";
import type { Budget } from "./budget.ts";
import type { Flow } from "./flow.ts";
import { CLEAN, type Taint } from "./taint.ts";
import { Dict, List, Value } from "./values.ts";

/** A computation that yields whatever it has to wait for, and is resumed with the result. */
export type Run<T> = Generator<Promise<unknown>, T, unknown>;

/** What a tool gave. With `error` the call failed, and `data` is the failure's text. */
export interface Called {
  readonly data: Labelled;
  readonly attachments?: Labelled | undefined;
  readonly error?: string;
}

/** A plan's only way out. */
export interface Powers {
  /** Each tool that a plan may call, with the argument names that it declares. */
  readonly tools: ReadonlyMap<string, readonly string[]>;
  /** When the run began. It stands still, so that a resumed run does the same, and no plan can time its data. */
  readonly now: number;
  /** Whatever this throws ends the run. */
  call(tool: string, args: Args, conditions: Label): Promise<Called>;
  /** Expands the handles in strings of the plan's code. */
  expand(texts: readonly string[]): Promise<readonly Labelled[]>;
}

/** The state of one run. */
export interface Machine {
  readonly flow: Flow;
  readonly budget: Budget;
  readonly powers: Powers;
  /** The values of the strings in the code that hold handles. */
  readonly handles: ReadonlyMap<Node, Labelled>;
  /** Calls a function value, for a library function whose region is the current one. */
  readonly invoke: (m: Machine, callee: Value, args: Value[]) => Run<Value>;
  /** Where the plan is, for the line in an error. */
  at: Node;
  depth: number;
}

/** `over` covers which items it has, and their order. */
export function makeList(m: Machine, items: Value[], over: Taint = CLEAN): Value<List> {
  m.budget.handle(items.length);
  const list = new List(m.flow.era, items);
  list.over = over;
  return new Value(list);
}

export function makeDict(m: Machine, fields: Iterable<readonly [string, Value]> = []): Value<Dict> {
  const dict = new Dict(m.flow.era);
  for (const [key, value] of fields) dict.set(key, value);
  return new Value(dict);
}

export function makeError(m: Machine, name: string, message: Value, code?: string): Value {
  const error = makeDict(m, Object.entries({ name: new Value(name), message, ...(code && { code: new Value(code) }) }));
  error.raw.isError = true;
  return error;
}
