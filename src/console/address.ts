import { once } from "node:events";
import * as z from "zod";
import type { Person } from "../store/types.ts";

/** Where the person's console listens. It is kept in their store, so all their processes find the same one. */
export interface Address {
  readonly port: number;
  /** The credential. It dies with the server, so whoever takes the port next gains nothing from a stale tab. */
  readonly key: string;
  /** What the server answers a knock with, to show that it is not such a successor. */
  readonly proof: string;
  /** The process that serves it. */
  readonly host: { readonly name: string; readonly pid: number };
  /** Passes to the next server on this port. An open tab holds it in memory, and makes that server's key from it. */
  readonly heir: string;
}

export const ADDRESS_RECORD = "console/address";
const KNOCK_MS = 5000;

export const originOf = ({ port }: Pick<Address, "port">): string => `http://127.0.0.1:${port}`;

/** Whether the one who knocks means to open a browser. */
export const launchSchema = z.enum(["never", "unless-open", "always"]);
const knockReply = z.object({ proof: z.string(), watched: z.boolean(), code: z.string().optional() });
export type KnockReply = z.infer<typeof knockReply>;

export interface RunningConsole {
  /** A page is connected. */
  readonly watched: boolean;
  /** Holds the credential: for the person's terminal only. */
  readonly unsafeLink: string;
  /** Works once and briefly, because other users of the machine can read a browser's command line. */
  readonly launchLink?: string;
}

export async function knockAt(
  address: Address,
  launch: z.infer<typeof launchSchema>,
): Promise<RunningConsole | undefined> {
  const origin = originOf(address);
  const reply = await fetch(`${origin}/knock`, {
    method: "POST",
    headers: { authorization: `Bearer ${address.key}`, "content-type": "application/json" },
    body: JSON.stringify({ launch }),
    redirect: "error",
    signal: AbortSignal.timeout(KNOCK_MS),
  })
    .then(async (response) => knockReply.parse(await response.json()))
    .catch(() => undefined);
  if (reply?.proof !== address.proof) return undefined;
  return {
    watched: reply.watched,
    unsafeLink: `${origin}/#key=${address.key}`,
    ...(reply.code && { launchLink: `${origin}/#code=${reply.code}` }),
  };
}

/** The person's console, if any process serves it. */
export async function knock(person: Person, launch: z.infer<typeof launchSchema>): Promise<RunningConsole | undefined> {
  const address = await person.records.get<Address>(ADDRESS_RECORD);
  return address && knockAt(address, launch);
}

export function canOpenBrowser(): boolean {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME } = process.env;
  if (BROWSER) return BROWSER !== "none";
  return process.platform !== "linux" || Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME);
}

export async function openBrowser(link: string): Promise<void> {
  const { default: open } = await import("open");
  const name = process.env["BROWSER"];
  const child = await open(link, name ? { app: { name } } : {});
  if (child.pid === undefined) await once(child, "spawn");
}
