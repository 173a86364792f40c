// Implicit flows. Code that runs on a condition runs in a region. While it is open, calls are made under the
// condition; when it closes, the condition reaches whatever the code could have changed, whether it ran or not.
import type { Node } from "acorn";
import { pickedBy } from "../../core/label.ts";
import { isFresh, type Analysis, type Effects } from "../syntax/effects.ts";
import type { Binding } from "../syntax/tree.ts";
import { slotsOf } from "./scope.ts";
import { CLEAN, covers, join, picked, type Taint } from "./taint.ts";
import { Box, UNDEFINED, type Scope, type Value } from "./values.ts";

export interface Region {
  readonly node: Node;
  /** The scope around the node. */
  readonly scope: Scope;
  readonly parent: Region | undefined;
  /** The `try` that an exception here would go to. */
  catcher: Region | undefined;
  /** Its own conditions. */
  raised: Taint;
  /** The same, without the lengths and kinds of upstream values, which the planner sees anyway. */
  risk: Taint;
  /** Its own conditions and those around it. */
  pc: Taint;
}

export class Flow {
  region: Region;
  /** How often code has, or might have, changed an object that cannot be named. */
  era = 0;
  /** Covers where every global pattern stands in its text. */
  cursors = CLEAN;
  private readonly root: Region;
  /** What each era's changes depended on, oldest first. Each entry includes all later ones. */
  private floors: { era: number; taint: Taint }[] = [];
  /** Conditions that reach a variable in all its instances, through a function that was passed around. */
  private readonly variableFloors = new Map<Binding, Taint>();
  /** Everything that could have stopped the plan so far. That a later call is made at all says that it did not. */
  private survived = CLEAN;

  constructor(
    private readonly analysis: Analysis,
    scope: Scope,
  ) {
    const clean = { raised: CLEAN, risk: CLEAN, pc: CLEAN };
    this.region = this.root = { node: scope.owner, scope, parent: undefined, catcher: undefined, ...clean };
  }

  /** The conditions that led here. */
  get pc(): Taint {
    return this.region.pc;
  }

  /** What a call made now tells its receiver. An outsider who can only stop a plan picks nothing, so stays out of it. */
  get conditions(): Taint {
    const { readers, sources } = this.survived;
    return readers ? join(this.pc, { integrity: "trusted", readers, sources }) : this.pc;
  }

  enter(node: Node, scope: Scope): Region {
    const parent = this.region;
    return (this.region = { node, scope, parent, catcher: parent.catcher, raised: CLEAN, risk: CLEAN, pc: parent.pc });
  }

  /** Makes the rest of a region depend on a value. */
  raise(taint: Taint, region = this.region): void {
    if (taint !== CLEAN) this.lift(region, picked(taint), picked(taint));
  }

  /** Makes the rest of the current region depend on an upstream value's length or kind. */
  raiseByShape(taint: Taint): void {
    if (taint !== CLEAN) this.lift(this.region, picked(taint), CLEAN);
  }

  /** Makes the rest of the current region depend on whether a value is there. */
  raiseByKind(value: Value): void {
    this.raise(value.via);
    this.raiseByShape(value.data);
  }

  /** Closes the current region, and returns its conditions. */
  leave(): Taint {
    const region = this.region;
    this.region = region.parent as Region;
    if (region.raised !== CLEAN) this.spread(region);
    return region.raised;
  }

  /** Closes the current region, whose result this is. */
  leaveWith(result: Value): Value {
    return result.through(this.leave());
  }

  /** Closes the regions that an exception has passed through. */
  unwindTo(region: Region): void {
    while (this.region !== region) this.leave();
  }

  /** Notes that what a node just did depended on a value. */
  dependedOn(node: Node, scope: Scope, taint: Taint): void {
    if (taint === CLEAN) return;
    this.enter(node, scope);
    this.raise(taint);
    this.leave();
  }

  /** Comes before an operation that fails or not, depending on `risk` and on an upstream's `shape`. */
  mayFail(risk: Taint, shape = CLEAN): void {
    this.survived = join(this.survived, risk);
    const { catcher } = this.region;
    if (catcher) this.lift(catcher, join(picked(risk), pickedBy(shape)), CLEAN);
  }

  read(binding: Binding, scope: Scope): Value {
    const value = slotsOf(binding, scope)?.[binding.slot] ?? UNDEFINED;
    return this.variableFloors.size === 0 ? value : value.through(this.variableFloors.get(binding) ?? CLEAN);
  }

  /** Covers which part of a box stands where. */
  placing({ raw: box, via }: Value<Box>): Taint {
    if (box.era !== this.era) {
      box.over = join(box.over, this.floors.find(({ era }) => era > box.era)?.taint ?? CLEAN);
      box.era = this.era;
    }
    return join(via, box.over);
  }

  /** Covers that, and how many parts there are. */
  extent(value: Value<Box>): Taint {
    return join(this.placing(value), picked(value.raw.shape));
  }

  /** Makes the rest of the current region run once for each part of a box. */
  raiseByExtent(value: Value<Box>): void {
    this.raise(this.placing(value));
    this.raiseByShape(value.raw.shape);
  }

  /** Comes before a change to a box, once its parts are loaded. `how` covers where the change is made. */
  change({ raw: box, via }: Value<Box>, how = CLEAN): void {
    box.over = join(join(box.over, this.pc), picked(join(via, how)));
    box.source = undefined;
  }

  private lift(region: Region, raised: Taint, risk: Taint): void {
    region.risk = join(region.risk, risk);
    const all = join(region.raised, raised);
    if (all === region.raised) return;
    region.raised = all;
    for (let inner = this.region; inner !== region.parent; inner = inner.parent as Region) {
      inner.pc = join(inner.pc, raised);
    }
  }

  private spread(region: Region): void {
    const { node, scope, raised } = region;
    const effects = this.analysis.of(node);
    for (const binding of effects.changes) this.reachObject(binding, effects, region);
    for (const binding of effects.assigns) {
      const slots = slotsOf(binding, scope);
      if (slots) slots[binding.slot] = (slots[binding.slot] ?? UNDEFINED).through(raised);
    }
    for (const target of effects.leaves) {
      let left = this.region;
      while (left.node !== target) left = left.parent as Region;
      this.lift(left, raised, region.risk);
    }
    this.reachRest(effects, region);
    if (effects.callsValues) this.reachValues(region);
  }

  private reachObject(binding: Binding, effects: Effects, { scope, raised }: Region): void {
    const { raw, via } = this.read(binding, scope);
    if (raw instanceof Box) raw.over = join(raw.over, raised);
    // Had things gone otherwise, the variable might name another object. Conditions that are still open see to that.
    const mayDiffer = effects.assigns.has(binding) || this.analysis.ofValues.assigns.has(binding);
    if (mayDiffer || !(isFresh(binding.only) || covers(this.pc, via))) this.reachAll(join(raised, picked(via)));
  }

  private reachValues(region: Region): void {
    const effects = this.analysis.ofValues;
    for (const binding of effects.assigns) {
      this.variableFloors.set(binding, join(this.variableFloors.get(binding) ?? CLEAN, region.raised));
    }
    if (effects.changes.size > 0) this.reachAll(region.raised);
    this.reachRest(effects, region);
  }

  private reachRest(effects: Effects, { raised, risk }: Region): void {
    const { catcher } = this.region;
    if (effects.changesAnything) this.reachAll(raised);
    if (effects.movesPatterns) this.cursors = join(this.cursors, raised);
    if (effects.fails) this.survived = join(this.survived, risk);
    if (effects.throws || (effects.fails && catcher)) this.lift(catcher ?? this.root, raised, risk);
  }

  /** Reaches every object that exists now, without visiting any. */
  private reachAll(taint: Taint): void {
    const floors = this.floors.map((floor) => ({ era: floor.era, taint: join(floor.taint, taint) }));
    floors.push({ era: ++this.era, taint });
    this.floors = floors.filter((floor, index) => {
      const next = floors[index + 1];
      return !next || !covers(next.taint, floor.taint);
    });
  }
}
