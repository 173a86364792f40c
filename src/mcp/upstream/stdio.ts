import { existsSync } from "node:fs";
import { setImmediate } from "node:timers/promises";
import type { ServerConfig } from "../../policy/server-schema.ts";
import { isObject, parseJson, writeJson, type Json } from "../../core/json/json.ts";
import { words } from "../../core/for-planner.ts";
import { fromSystem } from "../../core/known-words.ts";
import { LONG_JSON, parseLongJson } from "../../store/long-json.ts";
import { inTurns } from "../../store/turns.ts";
import { asFault, Fault, malformed, tooLarge, type Connection, type Host } from "./connection.ts";
import { handshake } from "./handshake.ts";
import { splitLines, writeLine } from "./lines.ts";
import { makePeer } from "./peer.ts";
import { endTree, startTree } from "./process-tree.ts";

/** After a server exits, how long its last output may take to arrive. A grandchild can hold the pipe open for ever. */
const DRAIN_MS = 100;
/** A process that ends closes its pipes first. On a busy machine its status can come this much later. */
const STATUS_MS = 2000;
/** A line this many times over the limit is taken to have no end. */
const ENDLESS = 4;

// Serialisers put an answer's id first or last. Anchoring keeps an "id" inside the result from being taken for it.
const ID_FIRST = /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*(\d+)\s*,\s*"(?:result|error|jsonrpc)"/;
const ID_LAST = /"id"\s*:\s*(\d+)\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$/;
const ANSWER = /^\s*\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"(?:id|result|error)"/;

function idOf(head: string, tail = ""): number | undefined {
  const digits = (ID_FIRST.exec(head) ?? ID_LAST.exec(tail))?.[1];
  return digits === undefined ? undefined : Number(digits);
}

/** Long structured content is parsed while other calls get their turns. A long string can only be parsed whole. */
async function parsedInTurns(text: string): Promise<Json | undefined> {
  await setImmediate();
  const isStructured = text.includes('structuredContent"');
  await setImmediate();
  return isStructured ? inTurns(parseLongJson(text)) : undefined;
}

function startFault(error: NodeJS.ErrnoException, server: ServerConfig): Fault {
  const lostFolder = server.cwd !== undefined && !existsSync(server.cwd);
  const missing = lostFolder ? 'its "cwd" does not exist' : 'its "command" was not found';
  return new Fault(
    "UPSTREAM_FAILED",
    words`could not be started: ${error.code === "ENOENT" ? missing : fromSystem(String(error.code))}`,
    error,
  );
}

export function connectStdio(host: Host, command: string, server: ServerConfig): Promise<Connection> {
  const child = startTree(command, server);
  child.on("error", (error) => host.end(startFault(error, server)));

  const peer = makePeer(host, {
    send(message) {
      if (child.stdin.writableLength > ENDLESS * host.messageBytes) {
        host.end(new Fault("UPSTREAM_FAILED", "stopped reading its input"));
      } else writeLine(child.stdin, writeJson(message));
    },
  });

  /** The work on a long line, and on whatever has come since. */
  let behind: Promise<void> | undefined;

  function line(text: string): void {
    if (!behind && text.length <= LONG_JSON) return received(text);
    child.stdout.pause();
    const own: Promise<void> = (behind ?? Promise.resolve())
      .then(async () => received(text, await parsedInTurns(text)))
      .catch((error: unknown) => host.end(asFault(error, words`sent what could not be read`)))
      .then(() => {
        if (behind !== own) return;
        behind = undefined;
        child.stdout.resume();
      });
    behind = own;
  }

  function received(text: string, message = /^\s*\{/.test(text) ? parseJson(text) : undefined): void {
    if (isObject(message) && message["jsonrpc"] === "2.0") return peer.receive(message);
    const head = text.slice(0, 128);
    if (message === undefined && ANSWER.test(head))
      peer.fail(idOf(head, text.slice(-128)), malformed(words`broken JSON`));
    else if (isObject(message) && "id" in message && "result" in message)
      peer.fail(idOf(head, text.slice(-128)), malformed(words`an answer that is not JSON-RPC 2.0`));
    else if (peer.countMessage() && text.trim() !== "") host.onOutput("stdout", `${text}\n`);
  }

  function overlong(head: string, tail: string | undefined, bytes: number): void {
    const fault = tooLarge(host.messageBytes);
    const id = idOf(head, tail);
    if (ANSWER.test(head) && (id !== undefined || tail !== undefined)) peer.fail(id, fault);
    else if (tail === undefined && bytes > ENDLESS * host.messageBytes) host.end(fault);
  }

  let drain: NodeJS.Timeout | undefined;
  function gone(): void {
    if (behind) return void behind.then(() => (drain = setTimeout(gone, DRAIN_MS)));
    const { exitCode, signalCode } = child;
    const how = signalCode
      ? words`was ended by ${signalCode}`
      : words`exited with status ${fromSystem(String(exitCode))}`;
    host.end(new Fault("UPSTREAM_CRASHED", signalCode || exitCode !== null ? how : "closed its input or output"));
  }
  // The timer may be due before this process has looked for the status, so it looks once more.
  const soonGone = () => void (drain ??= setTimeout(() => setImmediate(gone), STATUS_MS));
  const exited = () => (clearTimeout(drain), void (drain = setTimeout(gone, DRAIN_MS)));

  child.on("exit", exited).on("close", gone);
  child.stdin.on("error", soonGone);
  child.stdout.on("data", splitLines(host.messageBytes, { line, overlong })).on("end", soonGone).on("error", soonGone);
  child.stderr.setEncoding("utf8").on("error", soonGone);
  child.stderr.on("data", (text: string) => host.onOutput("stderr", text));
  host.atEnd(async () => {
    child.stdout.removeAllListeners("data").resume();
    await endTree(child);
    clearTimeout(drain);
    for (const stream of [child.stdin, child.stdout, child.stderr]) stream.destroy();
  });
  return handshake(host, peer, server.protocol);
}
