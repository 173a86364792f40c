import { randomBytes } from "node:crypto";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import { storeFailed, type Backend } from "../store/backend.ts";
import { digestOf } from "../store/ids.ts";
import { ownersOf } from "./bearer.ts";

const HOUR = 3_600_000;

/** How the person proved who they are. A session ends when the config no longer accepts that proof. */
export type Proof = { readonly key: string } | { readonly issuer: string; readonly name: string };

const fail = (error: unknown): Promise<never> => Promise.reject(storeFailed(error));

/** Sessions of the console. They are stored by digest, so a copy of the store signs nobody in. */
export function makeSessions({ values }: Backend, settings: GatewayConfig) {
  const owners = ownersOf(settings, "consoleKey");
  const keyOf = (id: string) => `sessions:${digestOf(id)}`;
  const lifeMs = Math.ceil(settings.limits.sessionHours * HOUR);

  function nameIn(proof: Proof): string | undefined {
    if ("key" in proof) return owners.get(proof.key);
    return settings.oauth?.console && proof.issuer === settings.oauth.issuer ? proof.name : undefined;
  }

  return {
    takesKeys: owners.size > 0,
    nameIn,
    async open(proof: Proof): Promise<string> {
      const id = randomBytes(32).toString("base64url");
      await values.set(keyOf(id), JSON.stringify(proof), lifeMs).catch(fail);
      return id;
    },
    async find(id: string | undefined): Promise<string | undefined> {
      const stored = id === undefined ? undefined : await values.get(keyOf(id)).catch(fail);
      return stored === undefined ? undefined : nameIn(JSON.parse(stored) as Proof);
    },
    end: (id: string): Promise<boolean> => values.delete(keyOf(id)).catch(fail),
  };
}
