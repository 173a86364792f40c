import { createInterface } from "node:readline/promises";
import { Writable } from "node:stream";
import type { JsonObject } from "../../core/json/json.ts";
import { isPartyPattern, isVoidInsider } from "../../core/text/party.ts";
import { Problem } from "../../core/problem.ts";
import { voidInsiderWarning } from "../../policy/trust-warning.ts";
import { visible } from "../../core/text/visible.ts";

const NAMED = "+named";
const NAMED_OFFER = `Add ${NAMED} to the list to also allow any recipient that the assistant writes itself. Nobody then checks its mistakes.`;

export type Ask = (question: string, options?: { secret?: boolean }) => Promise<string>;

export const say = (text: string): void => void process.stdout.write(`${visible(text)}\n`);

export async function agrees(ask: Ask, question: string, usual = false): Promise<boolean> {
  const answer = await ask(`${visible(question)} ${usual ? "[Y/n]" : "[y/N]"}`);
  return answer === "" ? usual : /^y(es)?$/i.test(answer);
}

/** Questions at a terminal. Lines typed or pasted ahead are kept for the questions that follow. */
export function openDialogue() {
  let [isMuted, isAsking] = [false, false];
  const output = new Writable({
    write: (chunk: Buffer, _encoding, done) => (isMuted ? done() : void process.stdout.write(chunk, done)),
  });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, historySize: 0 });
  // Otherwise Ctrl-C would only close the input, and a download would go on.
  terminal.on("SIGINT", () => (terminal.close(), isAsking || process.kill(process.pid, "SIGINT")));
  const lines = terminal[Symbol.asyncIterator]();

  async function ask(question: string, { secret = false } = {}): Promise<string> {
    terminal.setPrompt(`${question} `);
    terminal.prompt();
    await new Promise((resolve) => output.write("", resolve));
    [isMuted, isAsking] = [secret, true];
    const line = await lines.next();
    [isMuted, isAsking] = [false, false];
    if (secret || line.done) process.stdout.write("\n");
    if (line.done)
      throw new Problem("CANCELLED", "Stopped before any change.", "Run the command again when you are ready.");
    return line.value.trim();
  }

  async function insiders(): Promise<string[]> {
    for (;;) {
      const named = (await ask("Insiders (Enter for none):")).split(/[\s,;]+/).filter(Boolean);
      const bad = named.find((it) => it !== NAMED && !isPartyPattern(it));
      if (bad === undefined) return named;
      process.stdout.write(`"${visible(bad)}" is not an address, a host or an id such as slack:C0123.\n`);
    }
  }

  return {
    ask,
    /** The keys for a new config. */
    async settings(): Promise<JsonObject> {
      process.stdout.write(
        "Who may receive your private data with no question? List these insiders, such as *@acme.example or github:acme/private-repo.\n",
      );
      process.stdout.write(`${NAMED_OFFER}\n`);
      const words = await insiders();
      const named = words.filter((it) => it !== NAMED);
      for (const entry of named.filter(isVoidInsider)) say(voidInsiderWarning(entry));
      return { ...(named.length > 0 && { insiders: named }), ...(words.includes(NAMED) && { disclosure: "named" }) };
    },
    close: () => terminal.close(),
  };
}
