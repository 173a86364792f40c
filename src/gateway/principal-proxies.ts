import { isObject, type Json } from "../core/json/json.ts";
import { makeEndpoint } from "../mcp/downstream/endpoint.ts";
import type { Person } from "../store/types.ts";
import type { Credentials } from "./credentials.ts";
import { proxyFor } from "./proxy.ts";
import { Rejection } from "./rejection.ts";
import type { Site } from "./site.ts";

/** One principal's running proxy on this replica. It holds no state that the store does not, but for legacy sessions. */
interface Seat {
  readonly name: string;
  /** The sealed credentials that its servers were started with. */
  readonly version: string;
  readonly running: Promise<{ fetch(request: Request): Promise<Response>; close(): Promise<void> }>;
  /** Requests in flight, and those of them that end by themselves. */
  open: number;
  working: number;
  idle?: NodeJS.Timeout;
}

/** A request's hold on a seat. */
export interface Visit {
  fetch(request: Request): Promise<Response>;
  leave(): void;
}

export function makeSeats(site: Site) {
  const { limits } = site.settings;
  /** The least recently used first. */
  const seats = new Map<string, Seat>();
  const living = new Map<Seat, Promise<void> | undefined>();
  let isDraining = false;

  const draining = () =>
    new Rejection(503, "draining", "This replica is shutting down. Nothing was done.", {
      headers: { connection: "close" },
    });

  /** Calls that have begun may still need the client's answers and cancellations. */
  function screen(body: Json): void {
    const isAboutACall = isObject(body) && !("method" in body && "id" in body);
    if (isDraining && !isAboutACall) throw draining();
  }

  async function start(name: string, person: Person, sealed: Credentials): Seat["running"] {
    const { powers } = await site.people.ownerOf(name);
    const proxy = proxyFor(site, name, person, await site.keyring.unseal(person, sealed));
    const endpoint = makeEndpoint({ ...proxy, powers }, screen);
    return { ...endpoint, close: () => endpoint.close().finally(() => proxy.close()) };
  }

  function end(seat: Seat): Promise<void> {
    clearTimeout(seat.idle);
    if (seats.get(seat.name) === seat) seats.delete(seat.name);
    if (!living.has(seat)) return Promise.resolve();
    const ending =
      living.get(seat) ??
      seat.running
        .then((it) => it.close())
        .catch(() => site.log.error({ principal: seat.name }, "a proxy did not close"))
        .finally(() => living.delete(seat));
    living.set(seat, ending);
    return ending;
  }

  function makeRoom(): void {
    if (seats.size < limits.activePrincipals) return;
    const unused = [...seats.values()].find(({ open }) => open === 0);
    if (unused) return void end(unused);
    throw new Rejection(503, "full", `This replica is at gateway.limits.activePrincipals, ${limits.activePrincipals}.`);
  }

  function seatOf(name: string, person: Person, sealed: Credentials): Seat {
    const [old, version] = [seats.get(name), JSON.stringify(sealed)];
    if (isDraining && !old) throw draining();
    seats.delete(name);
    if (old && (old.version === version || isDraining)) return old;
    // After a change of credentials, the calls that the old servers have begun may finish.
    if (old?.working === 0) void end(old);
    makeRoom();
    const seat: Seat = { name, version, running: start(name, person, sealed), open: 0, working: 0 };
    seat.running.catch(() => end(seat));
    living.set(seat, undefined);
    return seat;
  }

  return {
    count: (): number => seats.size,

    /** `isStream`: the request stays open until one side ends it. Throws a `Rejection` where there is no room. */
    async visit(name: string, isStream: boolean): Promise<Visit> {
      const person = await site.people.find(name);
      const seat = seatOf(name, person, await site.keyring.sealed(person));
      seats.set(name, seat);
      if (seat.open >= limits.openRequests) {
        throw new Rejection(429, "too_many_open", `Over gateway.limits.openRequests, which is ${limits.openRequests}.`);
      }
      clearTimeout(seat.idle);
      seat.open++;
      seat.working += Number(!isStream);
      return {
        fetch: async (request) => (await seat.running).fetch(request),
        leave() {
          seat.open--;
          seat.working -= Number(!isStream);
          if (seats.get(name) !== seat && seat.working === 0) void end(seat);
          else if (seat.open === 0) seat.idle = setTimeout(() => void end(seat), limits.idleSeconds * 1000).unref();
        },
      };
    },

    drain: () => void (isDraining = true),
    isDraining: (): boolean => isDraining,
    isWorking: (): boolean => [...living.keys()].some(({ working }) => working > 0),
    close: () => Promise.all([...living.keys()].map(end)),
  };
}

export type Seats = ReturnType<typeof makeSeats>;
