import * as z from "zod";
import { isObject, leavesIn, type JsonObject } from "../../core/json/json.ts";
import { isLong } from "../../core/json/long.ts";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { asFault, cancelled, timedOut, type Connection, type Host } from "./connection.ts";
import { outcomeOf } from "./peer.ts";
import type { RequestOptions } from "../../monitor/upstream-types.ts";

/** A connected `Client` of either major version of the SDK. Its owner closes it, and answers the server's questions. */
export interface SuppliedClient {
  request(request: never, resultSchema: never, options: never): Promise<unknown>;
  getServerCapabilities(): object | undefined;
  getInstructions(): string | undefined;
  fallbackNotificationHandler?: ((notification: never, ...more: never[]) => Promise<void>) | undefined;
}

const anyResult = z.looseObject({});

export function connectSupplied(host: Host, client: SuppliedClient): Connection {
  const before = client.fallbackNotificationHandler;
  client.fallbackNotificationHandler = async (notification, ...more) => {
    const { method, params }: { method: string; params?: unknown } = notification;
    host.onNotification(method, isObject(params) ? params : {});
    await before?.(notification, ...more);
  };
  host.atEnd(() => void (client.fallbackNotificationHandler = before));

  async function request(method: string, params: JsonObject, options: RequestOptions = {}): Promise<JsonObject> {
    if (leavesIn(params).some(isLong)) {
      const message = "This server's client cannot send an integer above 2^53 exactly. The call was not made.";
      throw new Refusal("BAD_ARGUMENTS", message, "Pass it as a string.");
    }
    const { signal, onProgress = () => {} } = options;
    const settings = { signal, onprogress: onProgress, timeout: host.callMs(), resetTimeoutOnProgress: true };
    const answer = await client.request({ method, params } as never, anyResult as never, settings as never).then(
      (result) => ({ result }),
      (error: unknown) => {
        const { code, message, data } = error as { code?: unknown; message?: unknown; data?: unknown };
        if (signal?.aborted) throw cancelled();
        if (code === -32001 || code === "REQUEST_TIMEOUT") throw timedOut(host.callMs());
        if (typeof code !== "number") throw asFault(error, words`could not be reached through its client`);
        return { error: { code, message, ...(data !== undefined && { data }) } };
      },
    );
    // An in-memory transport passes objects on as they are, with their undefined fields and their sharing.
    const outcome = outcomeOf(JSON.parse(JSON.stringify(answer)) as JsonObject);
    if (outcome instanceof Error) throw outcome;
    return outcome;
  }

  return {
    capabilities: (client.getServerCapabilities() ?? {}) as JsonObject,
    instructions: client.getInstructions(),
    protocol: "supplied",
    request,
    rootsChanged: () => {},
  };
}
