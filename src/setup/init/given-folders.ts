import { own } from "../../core/json/json.ts";
import { elsewhereOf } from "../../policy/containers.ts";
import { absolutePath, comparable, isFolder } from "../../policy/paths.ts";
import type { Config } from "../../policy/schema.ts";
import { kindOfSource } from "../../policy/trusted.ts";

/** The folders that are given to a server whose pack follows `trusted`. Where a relative one starts is the client's to say. */
export function foldersIn({ mcpServers, packs }: Config): string[] {
  const given = Object.entries(mcpServers).flatMap(([name, server]) => {
    const { args, cwd, disabled } = server;
    const isFollowed = !disabled && Object.values(own(packs, name)?.tools ?? {}).some((it) => it.output?.sources);
    return (isFollowed ? (elsewhereOf(server)?.given ?? args) : [])
      .map((arg) => arg.replace(/^--[\w-]+=/, ""))
      .filter((arg) => kindOfSource(arg) === "path" || cwd !== undefined)
      .map((arg) => comparable(absolutePath(arg, cwd)));
  });
  return [...new Set(given)].filter((folder) => isFolder(folder) && !folder.includes("*"));
}
