// A plan's values. INVARIANT: a plan never holds a host object, so it has no prototype or constructor to reach.
import type { Function as FunctionNode, Node } from "acorn";
import type { RE2JS } from "re2js";
import { isList, isObject, type JsonObject } from "../../core/json/json.ts";
import type { Labelled } from "../../core/value.ts";
import type { Machine, Run } from "./machine.ts";
import { fieldOf, itemsOf } from "./records.ts";
import { CLEAN, join, picked, type Taint } from "./taint.ts";

export type Primitive = undefined | null | boolean | number | string;
export type Raw = Primitive | Box | Closure | Native;

export class Value<T extends Raw = Raw> {
  constructor(
    readonly raw: T,
    /** Covers what it is. The parts of a box have labels of their own. */
    readonly data: Taint = CLEAN,
    /** Covers why it is this value and not another: conditions and computed keys. It passes to a box's parts. */
    readonly via: Taint = CLEAN,
    /** Where an unmodified value came from, or whose the stretches of a string are. */
    readonly note?: Labelled,
  ) {}

  get taint(): Taint {
    return join(this.data, this.via);
  }

  /** The same value, chosen by something with this label. */
  through(taint: Taint): Value<T> {
    const via = join(this.via, taint);
    return via === this.via ? this : new Value(this.raw, this.data, via, this.note);
  }
}

export const UNDEFINED = new Value(undefined);

/** For a result whose very type depends on the data, so that using it can fail depending on the data. */
export const uncertain = (raw: Raw, taint: Taint): Value => new Value(raw, taint, picked(taint));

/** Anything that can change and be shared. */
export abstract class Box {
  /** Covers the size of a list or object as it came into the plan, and the content of a date or pattern. */
  shape = CLEAN;
  /** Covers what has, or might have, arranged or changed it since. Read it through `Flow.placing`. */
  over = CLEAN;
  /** What it was read from, for as long as it has not changed. Parts are wrapped on first use. */
  source: Labelled | undefined = undefined;

  /** `era` says which of the changes to unknown objects it has been told of. */
  constructor(public era: number) {}
}

const ITEMS_AT_ONCE = 64;

export class List extends Box {
  /** The `index` and `groups` of a match. */
  extras: ReadonlyMap<string, Value> | undefined = undefined;

  /** The items of `source` that are not in `loaded` yet. */
  private unread: Iterator<Labelled, void> | undefined = undefined;

  constructor(
    era: number,
    public loaded?: Value[],
  ) {
    super(era);
  }

  get isLoaded(): boolean {
    return this.loaded !== undefined && !this.unread;
  }

  /** Its first items, of which there are at least `count` if it has as many. */
  first(count: number): Value[] {
    if (!this.loaded) [this.loaded, this.unread] = [[], itemsOf(this.source as Labelled)];
    while (this.unread && this.loaded.length < count) {
      const next = this.unread.next();
      if (next.done) this.unread = undefined;
      else this.loaded.push(wrap(next.value, this.era));
    }
    return this.loaded;
  }

  get items(): Value[] {
    return this.first(Infinity);
  }

  get length(): number {
    return !this.isLoaded && isList(this.source?.value) ? this.source.value.length : this.items.length;
  }
}

/** Reads a long list with pauses, before an operation that would read all of it at once. */
export function* load(m: Machine, list: List): Run<void> {
  for (let count = ITEMS_AT_ONCE; list.first(count) && !list.isLoaded; count += ITEMS_AT_ONCE)
    if (m.budget.isDue()) yield m.budget.rest();
}

export const isUnread = (raw: Raw): raw is List => raw instanceof List && !raw.isLoaded;

const isIndex = (key: string) => /^(0|[1-9]\d{0,8})$/.test(key);

export class Dict extends Box {
  /** Until `all` is called, only the boxes that were read: they need to keep their identity. */
  loaded: Map<string, Value> | undefined = undefined;
  isError = false;
  private isWhole = false;
  private keyTaints: Map<string, Taint> | undefined = undefined;

  get(key: string): Value | undefined {
    const known = this.loaded?.get(key);
    if (known || this.isWhole || !this.source) return known;
    const part = fieldOf(this.source, key);
    const value = part && wrap(part, this.era);
    if (value?.raw instanceof Box) (this.loaded ??= new Map()).set(key, value);
    return value;
  }

  get all(): Map<string, Value> {
    if (this.source && !this.isWhole) {
      const { value, labels } = this.source;
      const keys = Object.keys(value as JsonObject);
      this.loaded = new Map(keys.map((key) => [key, this.get(key) as Value]));
      for (const key of keys)
        if (labels.keys?.get(key)?.hiddenKey ?? !labels.keys?.has(key)) this.mark(key, labels.label);
    }
    this.isWhole = true;
    return (this.loaded ??= new Map());
  }

  /** In JavaScript's order, which puts indices first. */
  get entries(): [string, Value][] {
    const entries = [...this.all];
    return entries.some(([key]) => isIndex(key)) ? Object.entries(Object.fromEntries(entries)) : entries;
  }

  /** The label of a key's own text. */
  keyTaint(key: string): Taint {
    return this.keyTaints?.get(key) ?? CLEAN;
  }

  set(key: string, value: Value, keyTaint = CLEAN): this {
    this.all.set(key, value);
    this.mark(key, keyTaint);
    return this;
  }

  private mark(key: string, taint: Taint): void {
    if (taint !== CLEAN) (this.keyTaints ??= new Map()).set(key, join(this.keyTaint(key), taint));
  }
}

/** A `Map` or a `Set`. */
export class Table extends Box {
  readonly rows = new Map<Raw, readonly [key: Value, value: Value]>();

  constructor(
    era: number,
    readonly isSet: boolean,
  ) {
    super(era);
  }
}

export class Moment extends Box {
  time = NaN;
}

export class Pattern extends Box {
  lastIndex = 0;

  constructor(
    era: number,
    readonly compiled: RE2JS,
    readonly text: string,
    readonly flags: string,
  ) {
    super(era);
  }
}

export interface Scope {
  readonly owner: Node;
  readonly slots: (Value | undefined)[];
  readonly parent: Scope | undefined;
}

export class Closure {
  constructor(
    readonly node: FunctionNode,
    readonly scope: Scope,
  ) {}
}

/** A library function. One that calls back, or may take long, is a generator and runs under its call's conditions. */
export interface Native<Self extends Raw = Raw> {
  (m: Machine, args: Value[], self: Value<Self>): Value | Run<Value>;
}

export const isCallable = (raw: Raw): raw is Closure | Native => raw instanceof Closure || typeof raw === "function";
export const isPrimitive = (raw: Raw): raw is Primitive =>
  raw === null || (typeof raw !== "object" && typeof raw !== "function");
export const isNullish = ({ raw }: Value): boolean => raw === undefined || raw === null;
export const holds = <T extends Box>(value: Value, kind: abstract new (...args: never[]) => T): value is Value<T> =>
  value.raw instanceof kind;

/** A labelled value as a plan sees it. */
export function wrap(item: Labelled, era: number): Value {
  const { value, labels } = item;
  if (!isList(value) && !isObject(value)) return new Value(value, labels.label, CLEAN, item);
  const box = isList(value) ? new List(era) : new Dict(era);
  box.source = item;
  box.shape = labels.label;
  return new Value(box, labels.label);
}
