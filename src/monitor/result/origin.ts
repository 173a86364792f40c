import type { JsonObject } from "../../core/json/json.ts";
import { isUntrusted } from "../../core/label.ts";
import type { Config } from "../../policy/schema.ts";
import type { ServerLabels } from "../channels/server-labels.ts";
import type { Prepared } from "../resolve/prepare.ts";
import type { ServedTool } from "../types.ts";
import { fetchedIn } from "./revisions.ts";
import { areTrusted, readsTrustedServer, sourcesOf } from "./sources.ts";

/** The files, page or repository that a reply is a copy of, and the reply as it may be shown if those are trusted. */
export async function originOf(
  { config, serverLabels }: { readonly config: Config; readonly serverLabels: ServerLabels },
  { server, written }: ServedTool,
  { label, real, origins }: Prepared,
  reply: JsonObject,
): Promise<{ sources: string[]; reply: JsonObject; isTrustedServer?: boolean }> {
  const pages = serverLabels.pagesOf(server);
  // A browser keeps what was typed into it, and a later page can show that.
  const mayCount = !isUntrusted(serverLabels.sentTo(server));
  if (mayCount) pages.noteSent(label.input.audience, real);
  const page = mayCount && label.output.sources ? pages.pageIn(written, reply) : undefined;
  if (page && areTrusted(config, [page.address])) {
    pages.noteTrusted(page);
    return { sources: [page.address], reply: page.reply };
  }
  const sources = page ? [page.address] : sourcesOf(label.output, origins);
  // Git is never run in a repository that the person does not trust, since its settings can name programs.
  const isTrustedServer = !written.output?.address && readsTrustedServer(config, server, label);
  const mayBeFetched = written.input?.revision !== undefined && (isTrustedServer || areTrusted(config, sources));
  const isFetched = mayBeFetched && (await fetchedIn(written, origins)).length > 0;
  return isFetched ? { sources: [], reply } : { sources, reply, isTrustedServer };
}
