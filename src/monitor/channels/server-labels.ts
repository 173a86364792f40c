// What a server says outside a tool's result has no label of its own, so it takes one from all that the server could know.
import { randomUUID } from "node:crypto";
import { channelLabel, findLabel, withDefaults, type Channel } from "../../policy/labels.ts";
import type { Config } from "../../policy/schema.ts";
import { isUntrusted, joinAll, TRUSTED, UNKNOWN, type Label } from "../../core/label.ts";
import { indexOf, wholeServer } from "../../core/marks.ts";
import { worstOf } from "../../core/result/fields.ts";
import { labelled } from "../../core/value.ts";
import type { Release } from "../release/release.ts";
import type { Resources } from "../../store/types.ts";
import type { Relay, ToolDefinition, Upstreams } from "../upstream-types.ts";
import { fileAt } from "../marks/places.ts";
import { makePages } from "../result/pages.ts";
import type { Cleared } from "../send.ts";
import type { ClientRelay, ServerQuestion } from "../types.ts";

const CHANNELS: readonly Channel[] = ["resources", "prompts"];

export function makeServerLabels(config: Config, upstreams: Upstreams, marks: Resources, release: Release) {
  const sent = new Map<string, Label>();
  const pages = new Map<string, ReturnType<typeof makePages>>();
  const stateOf = (server: string) => upstreams.servers().find(({ name }) => name === server);

  /** Of every tool that the server has or had, served or not. */
  function labelsOf(server: string) {
    const { tools = [], unserved = [] } = stateOf(server) ?? {};
    return [...tools, ...unserved].map((tool: ToolDefinition) => findLabel(config, server, tool).written);
  }

  /**
   * The marks on whatever the server's tools could have written. Nothing ties a mark's name to a URI or a prompt, so all
   * of them count. A file is the exception: `files` are left to `marksAt`.
   */
  async function marksWithin(server: string, { files = true } = {}): Promise<Label> {
    const writes = labelsOf(server).flatMap(({ input }) => input?.writes ?? []);
    const stems = new Set(writes.map((it) => (typeof it === "string" ? it : it.resource).replace(/\{.*/s, "")));
    if (!files) stems.delete("file:");
    const below = await Promise.all([...stems].map((stem) => marks.labelOfAll(stem)));
    return joinAll([await marks.labelOf(wholeServer(server)), ...below]);
  }

  /** The worst that the server could return, or has been sent and could echo. */
  async function labelOfServer(server: string): Promise<Label> {
    const tools = labelsOf(server);
    if (tools.length === 0) return UNKNOWN;
    const results = tools.flatMap((written) => {
      const { output } = withDefaults(written);
      const outputs = [output, ...(written.cases ?? []).map((it) => ({ ...output, ...it.output }))];
      return [
        ...outputs.map(worstOf),
        written.output?.reads?.length || written.output?.lists?.length ? UNKNOWN : TRUSTED,
      ];
    });
    const channels = CHANNELS.filter((channel) => channel in (stateOf(server)?.capabilities ?? {}));
    const ofChannels = channels.map((channel) => channelLabel(config, server, channel));
    return joinAll([...results, ...ofChannels, sent.get(server) ?? TRUSTED, await marksWithin(server)]);
  }

  return {
    labelOfServer,
    marksWithin,

    /** All that this run of the proxy has sent the server. */
    sentTo: (server: string): Label => sent.get(server) ?? TRUSTED,

    /** Where this run of the proxy has sent the server's browser. */
    pagesOf(server: string) {
      const known = pages.get(server) ?? makePages();
      pages.set(server, known);
      return known;
    },

    /** Gives the marks that apply to a resource or a prompt of this server, by its URI if it has one. */
    async marksAt(server: string): Promise<(uri?: string) => Promise<Label>> {
      const [ofAll, ofOthers] = await Promise.all([marksWithin(server), marksWithin(server, { files: false })]);
      return async (uri) => {
        if (uri === undefined) return ofAll;
        const file = fileAt(uri);
        const names = file === undefined ? [uri] : [uri, `file:${file}`];
        const own = indexOf(await marks.near(names)).on(names);
        return joinAll([own, file === undefined ? ofAll : ofOthers]);
      };
    },

    /** A caller's own words are untrusted only once it has read untrusted text. */
    noteSent(server: string, { passed, control }: Cleared): void {
      sent.set(server, joinAll([sent.get(server) ?? TRUSTED, passed, isUntrusted(control) ? control : TRUSTED]));
    },

    /** Hands a server's own request to the client's side. */
    relayTo(client: ClientRelay): Relay {
      const relay: Relay = async (server, method, params, signal, key) => {
        const label = await labelOfServer(server);
        const mayPass = release.passesWhole(label) && config.mode !== "actions";
        // `includeContext` would hand the server a summary of the chat without passing the gate.
        const { _meta, task: _task, includeContext: _context, ...rest } = params;
        const question: ServerQuestion = {
          server,
          params,
          mayPass,
          key: (mayPass && key) || undefined,
          async release(to, needsId) {
            const sent = needsId ? { elicitationId: randomUUID(), ...rest } : rest;
            return mayPass ? release.whole(to, labelled(sent, label)) : undefined;
          },
        };
        return client.ask(method, question, signal);
      };
      return Object.assign(relay, { capabilities: client.capabilities, lacks: client.lacks });
    },
  };
}

export type ServerLabels = ReturnType<typeof makeServerLabels>;
