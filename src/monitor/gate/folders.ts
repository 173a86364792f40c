// Whether a path lies inside a folder's bound. The core cannot look at the disk, so it is given this.
import { lstatSync } from "node:fs";
import { relative } from "node:path";
import { isInertName } from "../../core/inert-files.ts";
import { argumentOf, slotsIn } from "../../core/json/template.ts";
import type { ToolLabel } from "../../core/tool-label.ts";
import type { WrittenLabel } from "../../policy/label-schema.ts";
import { absolutePath, anchoredGlob, comparable, realPath } from "../../policy/paths.ts";
import { isDevice } from "../../policy/spellings.ts";

/** What a tool would do at a path: only read, move a file away, write on this machine, or write where the proxy cannot look. */
export type PathUse = "read" | "move" | "write" | "unseen";

const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N}\p{M} _.,()+@#=’–—-]*$/u;

/** A tool with effects is taken to write to every path that it does not only attach or copy from. */
export function useOfPath({ input }: WrittenLabel, label: ToolLabel, argument: string): PathUse {
  const written = (input?.writes ?? []).flatMap((it) => slotsIn(typeof it === "string" ? it : it.resource));
  const isOnlyRead = label.access === "bounded" || label.input.refers.map(argumentOf).includes(argument);
  if (isOnlyRead && !written.map(argumentOf).includes(argument)) return "read";
  if (!input?.paths?.includes(argument)) return "unseen";
  const moved = (input.writes ?? []).flatMap((it) =>
    typeof it === "string" ? [] : Object.values(it.from?.args ?? {}),
  );
  return moved.flatMap(slotsIn).includes(argument) && !written.map(argumentOf).includes(argument) ? "move" : "write";
}

function isNewDocument(path: string, root: string): boolean {
  const name = comparable(relative(root, path));
  const isPlain = name.split("/").every((part) => PLAIN_NAME.test(part) && !isDevice(part));
  return isPlain && isInertName(name) && !lstatSync(path, { throwIfNoEntry: false });
}

export function isInFolder(path: string, glob: string, use: PathUse): boolean {
  try {
    const anchored = anchoredGlob(glob);
    // A server that is not told the resolved path could read `..` after a link, or `~`, in another way.
    if (!anchored || path !== absolutePath(path)) return false;
    const real = realPath(path);
    if (!anchored.matches(real)) return false;
    // Moving a folder or a link would take along what the bound does not name.
    if (use === "move") return lstatSync(path).isFile();
    return use === "read" || (use === "write" && isNewDocument(real, anchored.folder));
  } catch {
    // The file system refused the path, in an error that quotes it.
    return false;
  }
}
