/** Says yes at most `count` times a second. */
export function perSecond(count: number): () => boolean {
  let left = 0;
  let until = 0;
  return () => {
    const now = performance.now();
    if (now >= until) [left, until] = [count, now + 1000];
    return left-- > 0;
  };
}

const GATHER_MS = 50;

/** Acts once, shortly afterwards, for any number of calls with the same key. */
export function gathered<Key>(act: (key: Key) => void): (key: Key) => void {
  const due = new Set<Key>();
  return (key) => {
    if (due.has(key)) return;
    due.add(key);
    setTimeout(() => {
      due.delete(key);
      act(key);
    }, GATHER_MS).unref();
  };
}
