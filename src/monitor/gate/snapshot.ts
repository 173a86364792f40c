// Loads all that `decide` needs to know about one call.
import type { Paid } from "../../core/allowances/from-config.ts";
import type { Amendment } from "../../core/amended.ts";
import { endOfChat } from "../../core/chat-state.ts";
import type { Call, Snapshot } from "../../core/decision.ts";
import { isUntrusted, UNKNOWN } from "../../core/label.ts";
import { isOutward } from "../../core/tool-label.ts";
import type { Wording } from "../../explain/action.ts";
import { UNDECLARED } from "../../explain/rule-words.ts";
import type { Config } from "../../policy/schema.ts";
import { chatStatesOf, type StoredChat } from "../../store/chat-states.ts";
import { figuresShown } from "../../store/figures.ts";
import { digestOf } from "../../store/ids.ts";
import type { Context } from "../../store/types.ts";
import { mayName } from "./steering.ts";
import type { Scope } from "../types.ts";
import { isInFolder, type PathUse } from "./folders.ts";
import { linksOfChat } from "./links.ts";
import { NO_LINKS, publicLinks } from "./public-links.ts";

/** A resolved call, whoever makes it. */
export interface Request extends Pick<Call, "name" | "target" | "tool" | "args" | "purpose" | "place"> {
  /** Whether the tool's schema or label has an argument of this name. With none, every name is the proxy's or the client's. */
  readonly isDeclared?: (argument: string) => boolean;
  readonly useOfPath?: (argument: string) => PathUse;
  /** For a move or a download to a name that is not inert: whether what it brings is untrusted just now. */
  readonly bringsUntrusted?: (() => Promise<boolean>) | undefined;
  /** For an edit: what it would make of each file just now. */
  readonly amendments?: (() => Promise<Amendment[]>) | undefined;
  /** Whether to allow it is to endorse its text, if the question shows all of it. */
  readonly savesCode?: (() => boolean) | undefined;
  /** The label's words for what it does. */
  readonly says?: readonly string[] | undefined;
  readonly wording?: (() => Wording) | undefined;
  /** An entry of `trusted` that a question about it may offer to add. */
  readonly trustable?: string | undefined;
}

/** A call with all that is needed to decide it, and to ask about it. */
export interface Loaded {
  readonly scope: Scope;
  readonly request: Request;
  readonly call: Call;
  readonly snapshot: Omit<Snapshot, "chat"> & { readonly chat: StoredChat };
  readonly context: Context;
}

/** One record for the tool, so that to edit or repeat a standing rule does not start its total again. */
export const paidKey = ({ path }: Config, tool: string): string => `paid/${digestOf([path, tool])}`;

export async function load(config: Config, scope: Scope, request: Request): Promise<Loaded> {
  const { turn, caller, conditions, step, written, unattended, agent } = scope;
  const { name, target, tool, args, purpose, place, isDeclared, useOfPath } = request;
  const { person } = turn;
  // The chat is read before the context, so that a question of a later epoch cannot be taken for one of an earlier.
  const [chat, context, added] = await Promise.all([
    chatStatesOf(person).get(turn.context),
    person.contexts.get(turn.context),
    person.insiders.list(config.path),
  ]);
  // A planner that has read nothing untrusted cannot put hidden text in a name.
  const isOwnWord = (it: string) => caller === "planner" && !isUntrusted(context.label) && /^[\w-]{1,64}$/.test(it);
  const nameOf = (it: string) => (!isDeclared || isDeclared(it) || isOwnWord(it) ? it : UNDECLARED);
  const call: Call = {
    caller,
    name,
    target,
    tool,
    args,
    purpose,
    place,
    conditions,
    step,
    written,
    unattended,
    nameOf,
  };

  const standingRules = tool.input.payment ? config.standingNow().filter((rule) => rule.tool === name) : [];
  const ofChat = isOutward(tool) && tool.access === "bounded" ? await linksOfChat(person, context) : undefined;
  const maySave = tool.access === "privileged" && !isOutward(tool);
  const snapshot = {
    now: Date.now(),
    context: caller === "agent" ? (agent?.context ?? UNKNOWN) : context.label,
    epoch: context.epoch,
    chatEnds: endOfChat(turn.context.conversation, Date.now()),
    chat,
    insiders: added.length > 0 ? [...config.insiders, ...added] : config.insiders,
    figures: isOutward(tool) && caller !== "agent" ? await figuresShown(person, turn.context) : [],
    reveal: config.reveal,
    hidePrivate: config.hidePrivate,
    mayName: await mayName(config, turn, call),
    standingRules,
    paid: (standingRules.length > 0 && (await person.records.get<Paid[]>(paidKey(config, name)))) || [],
    isUnexposed: agent?.isUnexposed ?? false,
    isLinkRead: (url: string) => agent?.isLinkRead(url) === true || ofChat?.(url) === true,
    isPublicLink: maySave ? await publicLinks(person.vault, args, context.label) : NO_LINKS,
    bringsUntrusted: request.bringsUntrusted ? await request.bringsUntrusted() : false,
    amendments: request.amendments && (await request.amendments()),
    isInFolder: (argument: string, path: string, glob: string) =>
      isInFolder(path, glob, useOfPath?.(argument) ?? "unseen"),
    digest: digestOf,
  };
  return { scope, request, call, snapshot, context };
}
