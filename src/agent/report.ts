import type { Logger } from "pino";
import type { Label } from "../core/label.ts";
import { asRefusal } from "../core/refusal.ts";
import { actorOf, logged } from "../monitor/audit.ts";
import type { Query } from "../monitor/queries.ts";
import type { AuditEntry, Monitor, Scope } from "../monitor/types.ts";
import { newId } from "../store/ids.ts";
import { causeOf } from "./failures.ts";
import type { ModelReply } from "./model.ts";
import type { Untrusted } from "./reader.ts";

const MAX_NOTES = 50;
const MAX_NOTE_LENGTH = 2000;

export type Report = ReturnType<typeof makeReport>;

/** What one query leaves behind: codes and counts in the audit log, and text for the person alone. */
export function makeReport(monitor: Monitor, log: Logger, { turn }: Scope, query: Query, tool: string) {
  const { id } = query;
  const notes = { cause: [] as string[], flag: [] as string[] };

  function audit(entry: Pick<AuditEntry, "event" | "outcome"> & Partial<AuditEntry>, context: Label): void {
    monitor.audit({ id, tool, ...actorOf({ turn, caller: "agent" }), context: logged(context), ...entry });
  }

  function note(kind: keyof typeof notes, item: number | undefined, text: string): void {
    const short = text.length > MAX_NOTE_LENGTH ? `${text.slice(0, MAX_NOTE_LENGTH)}… (shortened)` : text;
    notes[kind].push(item === undefined ? short : `Item [${item}]: ${short}`);
  }

  return {
    request(model: string, result: ModelReply | string, ms: number, context: Label): void {
      const outcome =
        typeof result === "string"
          ? { outcome: "failed" as const, code: result }
          : { outcome: "done" as const, tokens: { model, ...result.tokens } };
      audit({ event: "model", ...outcome, ms: Math.round(ms) }, context);
    },

    refusedCall(name: string, code: string, context: Label): void {
      audit({ id: newId("c"), event: "call", tool: name, outcome: "refused", code }, context);
    },

    failed(error: unknown, item?: number): void {
      const { code } = asRefusal(error);
      if (code !== "CANCELLED") note("cause", item, `${code}. ${causeOf(error)}`);
    },

    flag(why: string, { text, label }: Untrusted, item?: number): void {
      audit({ event: "flag", outcome: "done", code: "LIKELY_INJECTION" }, label);
      note("flag", item, `This may be an injection: ${why}.\n${text}`);
    },

    /** One notice of each kind, so that a long list cannot push the person's other notices out. */
    async post(): Promise<void> {
      for (const kind of ["cause", "flag"] as const) {
        const shown = notes[kind].slice(0, MAX_NOTES);
        if (shown.length === 0) continue;
        const more = notes[kind].length - shown.length;
        const text = [...shown, ...(more > 0 ? [`And ${more} more.`] : [])].join("\n\n");
        await turn.person.notices
          .post({ kind, call: id, tool }, query.notice(text))
          .catch(() => log.error({ call: id, kind }, "A notice could not be stored."));
      }
    },
  };
}
