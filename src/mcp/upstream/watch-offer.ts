import { Fault, type Connection } from "./connection.ts";
import type { makePins, Catalogue } from "./pins.ts";
import { readTools } from "./tool-list.ts";

/** While something is withheld, how often to look whether the person has accepted it. */
const REVIEW_MS = 500;

type Pins = ReturnType<typeof makePins>;
export type Served = Awaited<ReturnType<Pins["record"]>>;

/** What one server may put before the model: the part of its offer that matches the pins. */
export function watchOffer(pins: Pins, onServed: (served: Served) => void) {
  let offer: Catalogue = { tools: [] };
  let timer: NodeJS.Timeout | undefined;
  let closed = false;

  function serve(served: Served): void {
    clearTimeout(timer);
    if (closed) return;
    onServed(served);
    if (served.withheld > 0) timer = setTimeout(() => void review(served), REVIEW_MS).unref();
  }

  async function review(last: Served): Promise<void> {
    const reviewed = offer;
    const served = await pins.review(reviewed).catch(() => last);
    if (reviewed === offer) serve(served);
  }

  return {
    /** `isStale` says that the list changed during the reading, as it does in servers that add tools while they start. */
    async read(connection: Connection, isStale: () => boolean): Promise<void> {
      let listed = await readTools(connection);
      for (let again = 0; again < 2 && isStale(); again++) listed = await readTools(connection);
      const read = (offer = { ...listed, instructions: connection.instructions });
      const served = await pins.record(read).catch((error: unknown) => {
        throw new Fault("STORE_FAILED", "could not have its tools pinned, because the store failed", error);
      });
      if (read === offer) serve(served);
    },
    close(): void {
      closed = true;
      clearTimeout(timer);
    },
  };
}
