import { compactDecrypt, CompactEncrypt } from "jose";
import { hkdfSync } from "node:crypto";
import type { GatewayConfig } from "../policy/gateway-schema.ts";
import type { Config } from "../policy/schema.ts";
import { mapValues, own, stringsIn, type Json } from "../core/json/json.ts";
import { Problem } from "../core/problem.ts";
import type { Person } from "../store/types.ts";

export type Credentials = Readonly<Record<string, string>>;

const RECORD = "gateway/credentials";
const PLACEHOLDER = /\{\{(?:principal|credential\.(\w+))\}\}/g;

const placeholdersIn = (settings: unknown) =>
  stringsIn(settings as Json).flatMap((it) => [...it.matchAll(PLACEHOLDER)]);

/** In a command's arguments or a URL, what a person enters could become an option or another address. */
export function checkPlaceholders({ mcpServers }: Config, { credentials }: GatewayConfig): void {
  for (const [server, { env, headers, ...rest }] of Object.entries(mcpServers)) {
    const fault = (found: string, next: string) => new Problem("CONFIG", `The server "${server}" uses ${found}.`, next);
    const [misplaced] = placeholdersIn(rest);
    if (misplaced) throw fault(misplaced[0], 'That works only in "env" and "headers".');
    const unknown = placeholdersIn([env, headers]).find(([, name]) => name && own(credentials, name) === undefined);
    if (unknown) throw fault(unknown[0], "List that name in gateway.credentials.");
  }
}

/** The config as one principal's proxy sees it. A server that needs a credential they lack is not started. */
export function configFor(config: Config, principal: string, credentials: Credentials): Config {
  const fill = (text: string) =>
    text.replace(PLACEHOLDER, (_written, name?: string) => (name ? (own(credentials, name) ?? "") : principal));
  const unset = Object.entries(config.mcpServers).map(([server, { env, headers }]) => {
    const lacking = placeholdersIn([env, headers]).flatMap(([, name]) => (name && !own(credentials, name) ? name : []));
    return [server, [...(own(config.unset, server) ?? []), ...lacking]] as const;
  });
  return {
    ...config,
    mcpServers: mapValues(config.mcpServers, (server) => ({
      ...server,
      env: mapValues(server.env, (it) => it && fill(it)),
      headers: mapValues(server.headers, fill),
    })),
    unset: Object.fromEntries(unset.filter(([, names]) => names.length > 0)),
  };
}

/** The credentials that people enter. Each is sealed with a key for that person and name, so none can be moved. */
export function makeKeyring({ secret, credentials: wanted }: GatewayConfig) {
  const keyFor = ({ id }: Person, name: string) =>
    new Uint8Array(hkdfSync("sha256", secret ?? "", id, `sheepfold credential ${name}`, 32));
  const isOffered = secret !== undefined && Object.keys(wanted).length > 0;

  return {
    isOffered,

    sealed: async (person: Person): Promise<Credentials> =>
      (isOffered ? await person.records.get<Credentials>(RECORD) : undefined) ?? {},

    /** One that was sealed under an earlier `secret` counts as not given. */
    async unseal(person: Person, sealed: Credentials): Promise<Credentials> {
      const opened = Object.entries(sealed).map(([name, text]) =>
        compactDecrypt(text, keyFor(person, name)).then(
          ({ plaintext }) => [[name, Buffer.from(plaintext).toString()] as const],
          () => [],
        ),
      );
      return Object.fromEntries((await Promise.all(opened)).flat());
    },

    /** The empty string removes it. */
    async set(person: Person, name: string, value: string): Promise<void> {
      const sealed = await new CompactEncrypt(Buffer.from(value))
        .setProtectedHeader({ alg: "dir", enc: "A256GCM" })
        .encrypt(keyFor(person, name));
      await person.records.update<Credentials>(RECORD, ({ [name]: _old, ...rest } = {}) =>
        value === "" ? rest : { ...rest, [name]: sealed },
      );
    },
  };
}

export type Keyring = ReturnType<typeof makeKeyring>;
