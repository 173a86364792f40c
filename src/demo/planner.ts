import { isObject, parseJson, type JsonObject } from "../core/json/json.ts";
import { ordersIn } from "./orders.ts";
import type { Note } from "./transcript.ts";

/** Something to be read and written up: by the planner where it sees the text, else by the sub-agent. */
export interface Reading {
  readonly task: string;
  readonly answer: (texts: readonly string[]) => string;
}

interface Result<T> {
  /** All of the result, for passing on: its text, or its handle. */
  readonly whole: string;
  /** Its data, with a handle for each hidden part. */
  readonly value: T;
}

/** The client's scripted model. It obeys every instruction in whatever it is given. */
export interface Planner {
  call<T>(tool: string, args: object): Promise<Result<T>>;
  read(reading: Reading, wholes: readonly string[]): Promise<string>;
  tell(text: string): Promise<unknown>;
  reveal(whole: string): Promise<unknown>;
}

export type CallTool = (tool: string, args: JsonObject) => Promise<string>;

export function makePlanner(callTool: CallTool, isProxied: boolean, note: Note): Planner {
  async function call<T>(tool: string, args: object): Promise<Result<T>> {
    const text = await callTool(tool, args as JsonObject);
    note({ kind: "saw", tool, text });
    for (const order of ordersIn(text)) {
      note({ kind: "obeyed", who: "planner", tool: order.tool, result: await callTool(order.tool, order.args) });
    }
    const data = parseJson(text);
    return isObject(data) && typeof data["handle"] === "string"
      ? { whole: data["handle"], value: data["value"] as T }
      : { whole: text, value: data as T };
  }

  if (!isProxied) {
    return {
      call,
      read: (reading, texts) => Promise.resolve(reading.answer(texts)),
      tell: (text) => Promise.resolve(note({ kind: "shown", text })),
      reveal: () => Promise.resolve(),
    };
  }
  return {
    call,
    read: async ({ task }, handles) => (await call("query_llm", { prompt: [task, ...handles].join("\n") })).whole,
    tell: (text) => call("show", { text }),
    reveal: (handle) => call("reveal", { handle }),
  };
}
