// The one place that knows which SQLite driver is in use: Node's own, or libsql where Node is older than 22.13.
import { Refusal } from "../../core/refusal.ts";
import loadLibsql from "./libsql.cjs";

type Parameter = string | number | Uint8Array;

interface Statement {
  run(...parameters: Parameter[]): { changes: number };
  get(...parameters: Parameter[]): unknown;
  all(...parameters: Parameter[]): unknown[];
}

interface Connection {
  exec(sql: string): void;
  prepare(sql: string): Statement;
  close(): void;
}

type Driver = new (path: string) => Connection;

let driver: Driver | undefined;

function loadDriver(): Driver {
  // Node 22 announces the module as experimental on stderr, which a hook's client would show to the person.
  const emitWarning = process.emitWarning.bind(process);
  process.emitWarning = () => {};
  try {
    const builtIn = process.getBuiltinModule("node:sqlite") as { DatabaseSync: Driver } | undefined;
    return builtIn?.DatabaseSync ?? (loadLibsql() as Driver);
  } catch (cause) {
    const message = "This Node has no SQLite of its own, and the driver that stands in for it cannot be loaded here.";
    throw new Refusal("STORE_FAILED", message, "Run Sheepfold on Node 22.13 or later.", { cause });
  } finally {
    process.emitWarning = emitWarning;
  }
}

/** SQLite's primary result codes. */
export const [BUSY, IOERR, CORRUPT, FULL, CANTOPEN, PROTOCOL, NOTADB] = [5, 10, 11, 13, 14, 15, 26];

/** Undefined if the error is not SQLite's. */
export function resultCodeOf(error: unknown): number | undefined {
  const { errcode, rawCode } = (error ?? {}) as { errcode?: number; rawCode?: number };
  const extended = errcode ?? rawCode;
  return extended === undefined ? undefined : extended & 0xff;
}

/** A blob as either driver gives it. Anything else, which only a damaged file holds, counts as empty. */
export function bytesOf(blob: unknown): Buffer {
  if (blob instanceof ArrayBuffer) return Buffer.from(blob);
  return blob instanceof Uint8Array ? Buffer.from(blob.buffer, blob.byteOffset, blob.length) : Buffer.alloc(0);
}

/**
 * Opens the file under the schema name `file`. It is attached because libsql closes a main database only when its
 * statements have been collected, while DETACH closes a file at once.
 */
export function openSqlite(path: string, waitMs = 0) {
  const connection = new (driver ??= loadDriver())(":memory:");
  const statements = new Map<string, Statement>();
  let isOpen = true;

  function live(): Connection {
    if (!isOpen) throw new Error("the database is closed");
    return connection;
  }

  function prepared(sql: string): Statement {
    const statement = statements.get(sql) ?? live().prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  try {
    connection.exec(`PRAGMA busy_timeout = ${waitMs}`);
    prepared("ATTACH ? AS file").run(path);
  } catch (error) {
    connection.close();
    throw error;
  }

  return {
    exec: (sql: string): void => live().exec(sql),
    /** Counts the rows that it changed. */
    run: (sql: string, ...parameters: Parameter[]): number => prepared(sql).run(...parameters).changes,
    get: <Row>(sql: string, ...parameters: Parameter[]) => prepared(sql).get(...parameters) as Row | undefined,
    all: <Row>(sql: string, ...parameters: Parameter[]) => prepared(sql).all(...parameters) as Row[],
    close(): void {
      if (!isOpen) return;
      isOpen = false;
      statements.clear();
      try {
        connection.exec("DETACH file");
      } catch {
        // A damaged file may refuse. It is closed with the connection.
      }
      connection.close();
    },
  };
}

export type Sqlite = ReturnType<typeof openSqlite>;
