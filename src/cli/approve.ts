import { Problem } from "../core/problem.ts";
import { questionFor, sourceText } from "../explain/question.ts";
import type { Choice } from "../store/types.ts";
import { confirm, print, readFlags, requireTerminal, usageError, type Command } from "./command.ts";
import { answer, waitingCall, withHome } from "./with-home.ts";

const CHOICES = {
  draft: "draft",
  trust: "trust",
  vouch: "vouch",
  "trust-source": "trust_source",
  site: "site",
  grant: "grant",
  "add-insider": "add_insider",
  "standing-rule": "standing_rule",
  "new-chat": "new_chat",
} as const;
const [flag, text] = [{ type: "boolean" }, { type: "string" }] as const;

type Worded = Awaited<ReturnType<typeof questionFor>>;
type Source = Worded["sources"][number];

/** INVARIANT: each text is printed in full before the person is asked about it. Gives those that they vouch for. */
async function vouchedAmong(all: readonly Source[]): Promise<Source[]> {
  const read: Source[] = [];
  for (const it of all) {
    print(`\n${sourceText(it)}\n`);
    if (await confirm("Vouch for it, so that this chat acts on it as on your own words?")) read.push(it);
  }
  if (read.length > 0 || all.length === 0) return read;
  throw new Problem("NOT_READ", "You vouched for nothing, so the call still waits.", "Allow it once, or deny it.");
}

/** Shows the question, and whatever the choice vouches for. Gives the sources that the person has read. */
async function present(question: Worded, choice: Choice, id: string): Promise<string[] | undefined> {
  const { sources, choices } = question;
  print(question.text);
  // The command was typed before the text was printed.
  if (choice === "allow" && question.endorses) return (await confirm("Have you read all of it?")) ? [id] : undefined;
  if (choice !== "vouch" || !choices.some((it) => it.choice === choice)) return undefined;
  return (await vouchedAmong(sources)).map((it) => it.id);
}

function keysOf({ values }: Worded, given: string): string[] {
  const keys = values.filter(({ value }) => String(value) === given).map(({ key }) => key);
  if (keys.length > 0) return keys;
  throw usageError("--confirm takes a value that `sheepfold approvals` offers to confirm, exactly as it stands.");
}

export const run: Command = (argv) => {
  const { values, positionals } = readFlags(argv, {
    draft: flag,
    trust: flag,
    vouch: flag,
    "trust-source": flag,
    site: flag,
    grant: flag,
    "add-insider": flag,
    "standing-rule": flag,
    max: text,
    "per-day": text,
    "new-chat": flag,
    except: { ...text, multiple: true },
    note: text,
    confirm: { ...text, multiple: true },
    count: text,
    minutes: text,
    fix: { ...text, multiple: true },
    free: { ...text, multiple: true },
  });
  requireTerminal("approve a call");
  const chosen = Object.entries(CHOICES).filter(([name]) => name in values);
  if (chosen.length > 1)
    throw usageError(
      "Give only one of --draft, --trust, --vouch, --trust-source, --site, --grant, --add-insider, --standing-rule and --new-chat.",
    );
  if (!values.grant && (values.count ?? values.minutes ?? values.fix ?? values.free) !== undefined) {
    throw usageError("--count, --minutes, --fix and --free need --grant.");
  }
  if (!values["standing-rule"] && (values.max ?? values["per-day"]) !== undefined) {
    throw usageError("--max and --per-day need --standing-rule.");
  }
  const choice: Choice = chosen[0]?.[1] ?? "allow";
  const [count, minutes, max, perDay] = [values.count, values.minutes, values.max, values["per-day"]].map((it) =>
    it === undefined ? undefined : Number(it),
  );
  return withHome(values.config, async (home) => {
    const approval = await waitingCall(home, positionals);
    const question = await questionFor(home.person, approval);
    const stray = [...(values.fix ?? []), ...(values.free ?? [])].find(
      (name) => !Object.hasOwn(question.args, name) && !approval.free?.includes(name),
    );
    if (stray !== undefined) throw usageError(`The call has no argument ${JSON.stringify(stray)}.`);
    const except = values.except?.flatMap((it) => it.split(",")).map(Number);
    if (except?.some((number) => !approval.calls?.some((it) => it.number === number))) {
      throw usageError("--except takes the numbers of calls in a batch, as `sheepfold approvals` shows them.");
    }
    await answer(home, approval, choice, {
      fixed: values.fix,
      free: values.free,
      count,
      minutes,
      max,
      perDay,
      except,
      note: values.note,
      confirm: values.confirm?.flatMap((it) => keysOf(question, it)),
      read: await present(question, choice, approval.id),
    });
    const saved = choice === "standing_rule" ? ` The rule is under standingRules in ${approval.context.config}.` : "";
    print(`\nDone.${saved} If the assistant has stopped waiting, tell it to repeat the call.`);
  });
};
