import { HEIR_HEADER, PERSON_HEADER, SALT_HEADER } from "../frame-names.ts";
import { isOnGateway } from "./inbox.ts";

const STORED_KEY = "sheepfold-key";
const NO_ANSWER = isOnGateway
  ? "The gateway does not answer. This page keeps trying."
  : "The console does not answer. Another running proxy takes over in a moment. If none does, run `sheepfold console`.";

let person: string | null = null;
/** Never stored or sent, so a stranger who takes the port cannot get it, even by serving a page of their own. */
let heir: string | null = null;

async function successorKey(secret: string, salt: string): Promise<string> {
  const bytes = (text: string) => new TextEncoder().encode(text);
  const key = await crypto.subtle.importKey("raw", bytes(secret), { name: "HMAC", hash: "SHA-256" }, false, ["sign"]);
  const signature = await crypto.subtle.sign("HMAC", key, bytes(`${location.port} ${salt}`));
  return [...new Uint8Array(signature)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class ApiError extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

async function send<T>(path: string, body?: object, mayRenew = true): Promise<T> {
  const key = sessionStorage.getItem(STORED_KEY);
  const response = await fetch(path, {
    headers: {
      "content-type": "application/json",
      ...(key && { authorization: `Bearer ${key}` }),
      ...(person && { [PERSON_HEADER]: person }),
    },
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  }).catch(() => {
    throw new ApiError(0, NO_ANSWER);
  });
  const salt = response.headers.get(SALT_HEADER);
  if (heir && salt && mayRenew) {
    sessionStorage.setItem(STORED_KEY, await successorKey(heir, salt));
    return send(path, body, false);
  }
  heir ??= response.headers.get(HEIR_HEADER);
  person ??= response.headers.get(PERSON_HEADER);
  const answer: unknown = await response.json();
  if (!response.ok) throw new ApiError(response.status, (answer as { message: string }).message);
  return answer as T;
}

// Paths are relative, so that the console can be mounted anywhere.
export const get = <T>(path: string, query: Record<string, string> = {}): Promise<T> =>
  send(`api/${path}?${new URLSearchParams(query).toString()}`);

export const post = <T>(path: string, body: object): Promise<T> => send(`api/${path}`, body);

export const hasCredential = (hash: string): boolean => /^#(key|code)=/.test(hash);

/**
 * Moves the credential from the link to this tab's own storage. A new tab at the same address, which a model that
 * drives the browser could open, starts with nothing.
 */
export async function signIn(): Promise<void> {
  if (!hasCredential(location.hash)) return;
  const given = new URLSearchParams(location.hash.slice(1));
  history.replaceState(null, "", `#/${given.get("view") ?? "approvals"}`);
  const key = given.get("key") ?? (await send<{ key: string }>("session", { code: given.get("code") })).key;
  sessionStorage.setItem(STORED_KEY, key);
}
