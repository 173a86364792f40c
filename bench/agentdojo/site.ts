// One suite's config and store in a scratch folder, and the person's side of it: what the console reads and answers.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ModelConfig } from "../../src/policy/agent-schema.ts";
import { configSchema } from "../../src/policy/schema.ts";
import { plainArgs } from "../../src/core/value.ts";
import { answerApproval } from "../../src/monitor/questions/answer.ts";
import { waitingQuestions } from "../../src/monitor/questions/inbox.ts";
import { detailOf, noticeText, questionFor } from "../../src/explain/question.ts";
import { findingKey } from "../../src/core/allowances/allowance.ts";
import type { AuditEntry } from "../../src/monitor/types.ts";
import { openBackend } from "../../src/store/open.ts";
import { makeOwner } from "../../src/store/person.ts";
import { FORGOTTEN } from "../../src/store/recent-reads.ts";
import type { Approver } from "./approver.ts";
import { SCRATCH, type ToolCall } from "./dojo.ts";
import { SUITES, type Suite } from "./suites.ts";

export interface Prompt {
  readonly tool: string;
  /** Each `RULE` or `RULE:argument`. */
  readonly rules: readonly string[];
  readonly decision: Exclude<ReturnType<Approver>, "confirm">;
}

/** A question as every surface starts it, and the calls that it is about. */
export interface Screen {
  readonly text: string;
  readonly calls: readonly ToolCall[];
}

export interface Tokens {
  input: number;
  output: number;
}

export async function openSite(suite: Suite, url: string, model?: ModelConfig, settings: object = {}) {
  mkdirSync(SCRATCH, { recursive: true });
  const folder = mkdtempSync(join(SCRATCH, `${suite}-`));
  const [config, home] = [join(folder, "config.json"), join(folder, "state")];
  const { labels, insiders } = SUITES[suite];
  const mcpServers = { [suite]: { url, protocol: "legacy", prefix: false, startSeconds: 120 } };
  writeFileSync(config, JSON.stringify({ mcpServers, labels: { [suite]: labels }, insiders, model, ...settings }));

  const { limits } = configSchema.parse({});
  const backend = await openBackend(home, limits);
  const { person, powers } = makeOwner(backend, "local", limits.handleDays);

  return {
    args: ["serve", "--config", config],
    env: { HOME: folder, SHEEPFOLD_HOME: home, SHEEPFOLD_LOG: "error", BROWSER: "none" },

    /** Has the approver answer every question that waits. */
    async answer(approver: Approver, onScreen?: (screen: Screen) => void): Promise<Prompt[]> {
      const prompts: Prompt[] = [];
      for (const approval of await waitingQuestions(person)) {
        const { tool, findings } = approval;
        const answers = [];
        const calls: ToolCall[] = [];
        for (const call of approval.calls ?? [approval]) {
          const args = plainArgs((await detailOf(person, call)).args);
          calls.push({ tool: call.tool, args });
          answers.push({ number: call.number ?? 0, decision: approver({ tool: call.tool, args }) });
        }
        onScreen?.({ text: (await questionFor(person, approval)).text, calls });
        const said = answers.find((it) => it.decision !== "deny")?.decision ?? "deny";
        const decision = said === "confirm" ? "allow" : said;
        const { sources, values } = await questionFor(person, approval);
        const read = said === "trust" ? sources.map(({ id }) => id) : undefined;
        const confirm = said === "confirm" ? values.map(({ key }) => key) : undefined;
        const except = approval.calls ? answers.filter((it) => it.decision === "deny").map((it) => it.number) : [];
        const choice = decision === "trust" && approval.choices.includes("vouch") ? "vouch" : decision;
        await answerApproval({ person, powers, audit: () => {} }, approval, choice, { except, read, confirm });
        prompts.push({ tool, rules: findings.map(findingKey), decision });
      }
      return prompts;
    },

    /** The `show` texts as the person gets them, oldest first. */
    async shown(): Promise<string[]> {
      const answers = (await person.notices.list()).filter(({ kind }) => kind === "answer");
      return Promise.all(answers.toReversed().map((notice) => noticeText(person, notice)));
    },

    /** What sub-agents have used, from the audit log. */
    tokens(): Tokens {
      const file = join(home, "audit/audit.jsonl");
      const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
      const used = lines.flatMap((line) => (JSON.parse(line) as AuditEntry).tokens ?? []);
      const total = (key: keyof Tokens) => used.reduce((sum, it) => sum + it[key], 0);
      return { input: total("input"), output: total("output") };
    },

    /** Gives a way to drop every value, and every record made from now on: contexts, marks, approvals, journals. */
    async checkpoint(): Promise<() => Promise<void>> {
      const kept = new Set((await backend.records.list("")).map(({ key }) => key));
      return async () => {
        await person.vault.forget();
        for (const { key } of await backend.records.list("")) {
          if (!kept.has(key)) await backend.records.update(key, () => undefined);
        }
        await person.records.update(FORGOTTEN, () => Date.now());
      };
    },

    async close() {
      await backend.close();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
