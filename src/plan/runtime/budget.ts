import { setImmediate } from "node:timers/promises";
import { getHeapStatistics } from "node:v8";
import type { Limits } from "../../policy/schema.ts";
import { Refusal } from "../../core/refusal.ts";
import { words, type Words } from "../../core/for-planner.ts";
import { fromSetup } from "../../core/known-words.ts";
import { TURN_MS } from "../../store/turns.ts";

export type PlanLimits = Pick<Limits, "planSteps" | "planSeconds" | "planBytes">;

const MAX_TEXT = 32 * 1024 * 1024;
export const MAX_ITEMS = 2_000_000;
export const MAX_CALL_DEPTH = 200;

/** How many characters count as one step. */
const TEXT_PER_STEP = 64;
const STEPS_BETWEEN_CHECKS = 512;
/** A single operation cannot pause, and a list that holds another twice over doubles its work with each level. */
const MAX_STRIDE = 5_000_000;
/** What copying or converting one part of a value costs. */
export const STEPS_PER_PART = 4;
/** Several plans, each within its own limit, must not exhaust the process together. */
const MAX_HEAP_SHARE = 0.75;

type Limit = `PLAN_${"STEP" | "MEMORY" | "CALL" | "DEPTH" | "TIME"}_LIMIT`;

export const overLimit = (code: Limit, what: Words): Refusal =>
  new Refusal(code, words`It ${what}.`, "Check that loops and recursion end, or work on less at a time.");

export const tooDeep = (): Refusal => overLimit("PLAN_DEPTH_LIMIT", words`nested calls or values too deeply`);

const heapSize = () => getHeapStatistics().used_heap_size;

/** What a run may still use. Time and memory count only while the plan itself is computing. */
export class Budget {
  private steps = 0;
  private nextCheck = STEPS_BETWEEN_CHECKS;
  private spentMs = 0;
  private grown = 0;
  private readonly firstHeap = heapSize();
  private sliceHeap = this.firstHeap;
  private sliceStart = performance.now();

  constructor(
    private readonly limits: PlanLimits,
    private readonly signal?: AbortSignal,
  ) {}

  spend(steps: number): void {
    if ((this.steps += steps) > this.limits.planSteps) {
      throw overLimit("PLAN_STEP_LIMIT", words`took over ${fromSetup(this.limits.planSteps)} steps (limits.planSteps)`);
    }
    if (this.steps > this.nextCheck + MAX_STRIDE)
      throw overLimit("PLAN_STEP_LIMIT", words`did too much in one operation`);
  }

  /** Pays for reading so many characters. Reading can make a long string take up memory, so that is checked too. */
  scan(length: number): void {
    this.spend(length / TEXT_PER_STEP);
    if (length > 1 << 20) this.checkMemory();
  }

  allowText(length: number): void {
    if (length > MAX_TEXT)
      throw overLimit("PLAN_MEMORY_LIMIT", words`made a string of over ${fromSetup(MAX_TEXT)} characters`);
  }

  allowItems(count: number): void {
    if (count > MAX_ITEMS)
      throw overLimit("PLAN_MEMORY_LIMIT", words`made a list of over ${fromSetup(MAX_ITEMS)} items`);
  }

  /** Pays for making or going through so many items at once. */
  handle(count: number): void {
    this.allowItems(count);
    this.spend(count / 4);
    if (count > 1 << 16) this.checkMemory();
  }

  /** Takes one step, and says whether it is time to `rest`. */
  tick(): boolean {
    this.spend(1);
    if (this.steps < this.nextCheck) return false;
    this.nextCheck = this.steps + STEPS_BETWEEN_CHECKS;
    return this.isDue();
  }

  /** Has the next step look at the clock, after work that is hard to count. */
  checkSoon(): void {
    this.nextCheck = Math.min(this.nextCheck, this.steps);
  }

  isDue(): boolean {
    return performance.now() - this.sliceStart > TURN_MS;
  }

  rest(): Promise<void> {
    return this.during(setImmediate);
  }

  /** Stops the meters while the plan waits. */
  async during<T>(waiting: () => Promise<T>): Promise<T> {
    const { planSeconds } = this.limits;
    this.checkMemory();
    this.spentMs += performance.now() - this.sliceStart;
    if (this.spentMs > planSeconds * 1000) {
      throw overLimit("PLAN_TIME_LIMIT", words`computed for over ${fromSetup(planSeconds)} s (limits.planSeconds)`);
    }
    if (this.signal?.aborted)
      throw new Refusal("CANCELLED", "It was cancelled.", "Run it again if it is still wanted.");
    const result = await waiting();
    this.sliceHeap = heapSize();
    this.sliceStart = performance.now();
    return result;
  }

  private checkMemory(): void {
    const { used_heap_size: heap, heap_size_limit: most } = getHeapStatistics();
    if (heap > most * MAX_HEAP_SHARE) throw overLimit("PLAN_MEMORY_LIMIT", words`found the proxy short of memory`);
    // The plan's garbage may be collected while it waits, and other calls allocate then too: take the lower figure.
    this.grown = Math.min(this.grown + heap - this.sliceHeap, heap - this.firstHeap);
    this.sliceHeap = heap;
    if (this.grown <= this.limits.planBytes) return;
    throw overLimit("PLAN_MEMORY_LIMIT", words`used over ${fromSetup(this.limits.planBytes)} bytes (limits.planBytes)`);
  }
}
