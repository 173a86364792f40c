// What this process has read of the records. Readers share it, so it is frozen.
import type { Entry } from "./record-table.ts";

const MAX_CACHED = 1000;

function frozen<T>(value: T): T {
  if (typeof value === "object" && value !== null) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

export function recordCache() {
  const [single, lists] = [new Map<string, unknown>(), new Map<string, unknown>()];

  function remembered<T>(answers: Map<string, unknown>, question: string, read: () => T): T {
    if (answers.has(question)) return answers.get(question) as T;
    if (answers.size >= MAX_CACHED) answers.clear();
    const answer = frozen(read());
    answers.set(question, answer);
    return answer;
  }

  return {
    get: <T>(key: string, read: () => T) => remembered(single, key, read),
    list: <T extends Entry[]>(prefix: string, read: () => T) => remembered(lists, prefix, read),
    clear: () => (single.clear(), lists.clear()),
    drop(key: string): void {
      single.delete(key);
      for (const prefix of lists.keys()) if (key.startsWith(prefix)) lists.delete(prefix);
    },
  };
}
