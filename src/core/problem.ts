/** A failure that only the person reads, so it may quote anything. A planner gets `INTERNAL` in its place. */
export class Problem extends Error {
  readonly code: string;
  /** What to do about it. */
  readonly next: string;

  constructor(code: string, message: string, next: string, { cause }: { cause?: unknown } = {}) {
    super(message, { cause });
    this.code = code;
    this.next = next;
  }
}
