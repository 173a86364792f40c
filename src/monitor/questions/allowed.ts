// All that the person has allowed or endorsed and that still holds, as one list. Each entry can be revoked.
import { holds } from "../../core/chat-state.ts";
import { asText } from "../../core/json/json.ts";
import * as sentences from "../../explain/allowed.ts";
import { detailOf } from "../../explain/detail.ts";
import { asLine, type Sentence } from "../../explain/sentence.ts";
import { fileOfConfig } from "../../policy/config-names.ts";
import { removeFromList, writtenList } from "../../policy/edit.ts";
import { standingRule } from "../../policy/standing-schema.ts";
import { chatStatesOf, type ChatRecord } from "../../store/chat-states.ts";
import { digestOf } from "../../store/ids.ts";

import type { ContextKey, Owner } from "../../store/types.ts";
import { freeInWords } from "../commitments/job.ts";
import { lastingVouches } from "../endorsements.ts";

/** It holds hidden text. One with no `client` holds in every chat, and one with no `until` has no end. */
export interface Allowed extends Partial<ContextKey> {
  readonly id: string;
  readonly sentence: Sentence;
  readonly until?: number | undefined;
  readonly uses?: number | undefined;
}

interface Entry extends Omit<Allowed, "id"> {
  /** Tells apart two entries with the same sentence. Without it, they are shown and revoked as one. */
  readonly key?: string | undefined;
  readonly revoke: () => Promise<unknown> | void;
}

async function ofChat({ person }: Owner, { context, allowances, endorsements }: ChatRecord): Promise<Entry[]> {
  if (!context) return [];
  const moment = { epoch: (await person.contexts.get(context)).epoch, now: Date.now() };
  const without = (isRevoked: (it: { id?: string; source?: string }) => boolean) => () =>
    chatStatesOf(person).change(context, (chat) => {
      const kept = <T extends object>(list: readonly T[]) => list.filter((it) => !isRevoked(it));
      return [{ ...chat, allowances: kept(chat.allowances), endorsements: kept(chat.endorsements) }, undefined];
    });
  // Every chat starts with its visits, and a step is the planner's own until the person allows the job.
  const given = allowances.filter((it) => it.kind !== "visits" && (it.kind !== "step" || it.passes.length > 0));
  return Promise.all([
    ...given
      .filter((it) => holds(it, moment))
      .map(async (it) => {
        const { id, until, uses, detail } = it;
        const shown =
          detail !== undefined && (await person.vault.get(detail)) ? await detailOf(person, { detail }) : undefined;
        const sentence = it.step
          ? sentences.stepInWords(it.tool ?? "", freeInWords(it.args))
          : await sentences.allowanceInWords(person, it, shown);
        const key = uses === undefined ? undefined : id;
        return { ...context, key, sentence, until, uses, revoke: without((other) => other.id === id) };
      }),
    ...endorsements
      .filter((it) => holds(it, moment))
      .map(async ({ source, until }) => {
        const sentence = await sentences.endorsementInWords(person, [source]);
        return { ...context, sentence, until, revoke: without((other) => other.source === source) };
      }),
  ]);
}

/** A config that is gone or does not parse is reported elsewhere, and must not hide the rest of the list. */
function listIn(...where: Parameters<typeof writtenList>): ReturnType<typeof writtenList> {
  try {
    return writtenList(...where);
  } catch {
    return [];
  }
}

async function ofConfig({ person, powers }: Owner, config: string): Promise<Entry[]> {
  const insiders = (await person.insiders.list(config)).map((party) => ({
    config,
    sentence: sentences.insidersInWords([party]),
    revoke: () => powers.removeInsider(config, party),
  }));
  // A gateway's config is its operator's.
  const file = fileOfConfig(config);
  if (person.id !== "local") return insiders;
  const trusted = listIn(file, "trusted").map((entry) => ({
    config,
    sentence: sentences.trustedInWords(asText(entry)),
    revoke: () => void removeFromList(file, "trusted", entry),
  }));
  const rules = listIn(file, "standingRules").flatMap((entry) => {
    const { data } = standingRule.safeParse(entry);
    const revoke = () => void removeFromList(file, "standingRules", entry);
    return data ? [{ config, sentence: sentences.standingInWords(data), revoke }] : [];
  });
  return [...insiders, ...trusted, ...rules];
}

async function entriesOf(owner: Owner, configs: readonly string[]) {
  const { person } = owner;
  const vouches = (await lastingVouches(person)).map(async ({ stored, revoke }) => ({
    sentence: await sentences.vouchInWords(person, stored),
    revoke,
  }));
  const chats = await chatStatesOf(person).list();
  const all: Entry[][] = await Promise.all([
    ...chats.map((chat) => ofChat(owner, chat)),
    Promise.all(vouches),
    ...configs.map((config) => ofConfig(owner, config)),
  ]);
  const idOf = ({ config = "", client = "", conversation = "", key = "", sentence }: Entry) =>
    key || `y_${digestOf([config, client, conversation, asLine(sentence)]).slice(0, 24)}`;
  return all.flat().map((it) => ({ ...it, id: idOf(it) }));
}

export async function listAllowed(owner: Owner, configs: readonly string[]): Promise<Allowed[]> {
  const rows = (await entriesOf(owner, configs)).map(({ revoke: _how, key: _key, ...row }) => [row.id, row] as const);
  return [...new Map(rows).values()];
}

/** Gives what was revoked, if it still held. */
export async function revokeAllowed(
  owner: Owner,
  configs: readonly string[],
  id: string,
): Promise<Allowed | undefined> {
  const meant = (await entriesOf(owner, configs)).filter((it) => it.id === id);
  for (const { revoke } of meant) await revoke();
  return meant[0];
}
