import { Parser, tokTypes, type AnyNode, type Options, type Program, type TokenType } from "acorn";
import { Refusal } from "../../core/refusal.ts";
import { words } from "../../core/for-planner.ts";
import { fromRequest } from "../../core/known-words.ts";
import { childrenOf, unsupported } from "./tree.ts";

const MAX_CODE_LENGTH = 200_000;
const MAX_NESTING = 300;
const FENCED = /^```\w*(\r?\n.*)```$/s;
const BARE_HANDLE = /\{\{ *h_[a-z0-9]{8,64}[^{}\n]{0,500}\}\}/y;

const OPTIONS: Options = { ecmaVersion: 2023, sourceType: "module", allowReturnOutsideFunction: true, locations: true };

/** The part of acorn's tokenizer that its plugins build on. */
declare class Tokenizer {
  input: string;
  pos: number;
  readToken(code: number): void;
  finishToken(type: TokenType, value: string): void;
}

/** Reads a handle that was written without quotes as a string. */
const PlanParser = Parser.extend(
  (Base) =>
    class extends (Base as unknown as typeof Tokenizer) {
      override readToken(code: number): void {
        BARE_HANDLE.lastIndex = this.pos;
        const [handle] = BARE_HANDLE.exec(this.input) ?? [];
        if (handle === undefined) return super.readToken(code);
        this.pos += handle.length;
        this.finishToken(tokTypes.string, handle);
      }
    } as unknown as typeof Parser,
);

function checkNesting(node: AnyNode, room: number): void {
  if (room === 0) throw unsupported(node, `code is nested over ${MAX_NESTING} deep`, "Split it into statements.");
  for (const child of childrenOf(node)) checkNesting(child, room - 1);
}

export function parse(given: string): Program {
  const code = FENCED.exec(given.trim())?.[1] ?? given;
  if (code.length > MAX_CODE_LENGTH) {
    throw new Refusal("PLAN_TOO_LARGE", `The code is over ${MAX_CODE_LENGTH} characters.`, "Pass data as handles.");
  }
  try {
    const program = PlanParser.parse(code, OPTIONS);
    checkNesting(program, MAX_NESTING);
    return program;
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    const [, problem = error.message, line = "1"] = /^(.*) \((\d+):\d+\)$/s.exec(error.message) ?? [];
    throw new Refusal(
      "PLAN_SYNTAX",
      words`The plan did not start: line ${fromRequest(line)}: ${fromRequest(problem)}.`,
      "Write the body of an async JavaScript function, without types or imports.",
    );
  }
}
