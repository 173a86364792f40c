// How a part of the page waits for its data.
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import { h, messageOf, type Child } from "./dom.ts";
import { sentence } from "./text.ts";

export const REFRESH_MS = 2000;

/**
 * Loads when the component appears and when `keys` change, and with `everyMs` again and again while the page can be
 * seen. The last data stays until newer data has come.
 */
export function useLoaded<T>(load: () => Promise<T>, keys: readonly unknown[], everyMs?: number) {
  const [state, setState] = useState<{ data?: T; error?: unknown }>({});
  useLayoutEffect(() => {
    let isWanted = true;
    async function run(): Promise<void> {
      const next = await load().then(
        (data) => ({ data }),
        (error: unknown) => ({ error }),
      );
      if (isWanted) setState(({ data }) => ({ data, ...next }));
      if (everyMs) setTimeout(again, everyMs);
    }
    const again = (): unknown => isWanted && (document.hidden ? setTimeout(again, everyMs) : run());
    void run();
    return () => void (isWanted = false);
  }, keys);
  return state;
}

export const failure = (error: unknown): Child =>
  error !== undefined && h("p", { class: "problem", role: "alert" }, sentence(messageOf(error)));

function Later<T>({ load, draw }: { load: () => Promise<T>; draw: (data: T) => Child }): Child {
  const { data, error } = useLoaded(load, []);
  return useMemo(() => (data === undefined ? failure(error) : draw(data)), [data, error]);
}

/** Draws data when it arrives, or says why it did not. It is loaded once for each `key`. */
export const later = <T>(key: string, load: () => Promise<T>, draw: (data: T) => Child): Child =>
  h(Later<T>, { key, load, draw });
