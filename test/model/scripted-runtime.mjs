// A scripted stand-in for node-llama-cpp, so that the model's process can be tested without a download. A token is a word.
import { appendFileSync } from "node:fs";

const note = (entry) => appendFileSync(process.env.SCRIPTED_LOG, `${JSON.stringify({ pid: process.pid, ...entry })}\n`);
const textOf = (history) => history.map((it) => it.text ?? JSON.stringify(it.response)).join("\n");

const tokensOf = (history) => textOf(history).split(/\s+/);

/** As a hybrid model's, it can step back only to a checkpoint. `read` counts the tokens that it has had to read. */
class Sequence {
  tokenMeter = { usedOutputTokens: 0 };
  needsCheckpoints = true;
  tokens = [];
  checkpoints = [];
  read = 0;

  get nextTokenIndex() {
    return this.tokens.length;
  }

  compareContextTokens(tokens) {
    const at = this.tokens.findIndex((token, index) => token !== tokens[index]);
    return { firstDifferentIndex: at < 0 ? this.tokens.length : at };
  }

  async adaptStateToTokens(tokens) {
    const { firstDifferentIndex: kept } = this.compareContextTokens(tokens);
    if (kept === this.tokens.length) return;
    this.checkpoints = this.checkpoints.filter((at) => at <= kept);
    this.read += kept - (this.checkpoints.at(-1) ?? 0);
    this.tokens.length = kept;
  }

  async evaluateWithoutGeneratingNewTokens(tokens) {
    this.read += tokens.length;
    this.tokens.push(...tokens);
  }

  async takeCheckpoint() {
    this.checkpoints.push(this.tokens.length);
  }
}

export const getLlama = async () => ({
  async loadModel({ modelPath }) {
    if (modelPath.endsWith("huge.gguf")) throw new Error("Not enough memory for ZQ");
    note({ loaded: modelPath });
    const getSequence = () => new Sequence();
    return { createContext: async () => ({ contextSize: 1024, getSequence, dispose() {} }) };
  },
  createGrammarForJsonSchema: async (schema) => schema,
});

export const resolveChatWrapper = () => ({
  generateContextState: ({ chatHistory }) => ({ contextText: { tokenize: () => tokensOf(chatHistory) } }),
});

export class LlamaChat {
  constructor({ contextSequence }) {
    this.sequence = contextSequence;
  }

  async generateResponse(history, { grammar, functions, signal }) {
    const [text, tokens, { sequence }] = [textOf(history), tokensOf(history), this];
    await sequence.adaptStateToTokens(tokens);
    await sequence.evaluateWithoutGeneratingNewTokens(tokens.slice(sequence.nextTokenIndex));
    await sequence.takeCheckpoint();
    const { read } = sequence;
    sequence.read = 0;
    note({ text, read, grammar, functions: functions && Object.keys(functions) });
    const metadata = { stopReason: "eogToken" };
    if (text.includes("CRASH")) process.kill(process.pid, "SIGKILL");
    if (text.includes("HANG")) await new Promise((_, reject) => signal.addEventListener("abort", reject));
    if (functions && !text.includes("functionCall")) {
      const functionCalls = [{ functionName: "desk_echo", params: { it: "bale=7" } }];
      return { response: "", functionCalls, metadata };
    }
    const bales = text.match(/bale=\d+/g) ?? [];
    const total = bales.reduce((sum, it) => sum + Number(it.slice("bale=".length)), 0);
    const answer = JSON.stringify({ total, note: null, have_enough_information: true });
    return { response: grammar ? answer : bales.join(" ") || "Nothing", metadata };
  }

  dispose() {}
}
