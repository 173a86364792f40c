// The `writes` and `reads` of a drafted label: which item or file a tool is about, where its arguments say so.
import { itemOf } from "../../../core/items.ts";
import { restOfPack, wholeServer } from "../../../core/marks.ts";
import type { WrittenLabel } from "../../../policy/label-schema.ts";
import { isPlainName, type Argument } from "./arguments.ts";
import { does, isDestination, takes, verbOf, type Judgement } from "./judge.ts";
import type { Server, Tool } from "./server.ts";
import { BRINGS_IN, COPIES, OF_ONE_ITEM, READS_ONE, singular } from "./words.ts";

type Write = Exclude<NonNullable<NonNullable<WrittenLabel["input"]>["writes"]>[number], string>;

const ROLE_WORDS = ["old", "new", "source", "src", "destination", "dest", "target", "from", "to"];
/** These say where an item is, or only repeat another argument. */
const NO_ITEM = /^(dir|directory|folder|vault|notebook|workspace|confirm)\b/;

/** Arguments of one kind name items in the same way: `path`, `paths` and `newPath` do, and `title` does not. */
const kindOf = ({ role, words }: Argument): string =>
  role === "path" ? "path" : words.filter((it) => !ROLE_WORDS.includes(it)).join("_");

const isNew = (argument: Argument): boolean => isDestination(argument) || argument.words[0] === "new";

export const filePathsOf = (server: Server, { args }: Tool): Argument[] =>
  args.filter((it) => isPlainName(it.name) && server.isFilePath(it));

/** The arguments that name an item, the most telling first. */
function namesIn({ args }: Tool): Argument[] {
  const names = args.filter((it) => isPlainName(it.name) && (it.role === "path" || it.role === "name"));
  const rank = (it: Argument) => (!it.isRequired ? 3 : it.role === "path" ? 0 : it.words.at(-1) === "id" ? 1 : 2);
  return names.filter((it) => !NO_ITEM.test(it.words.join(" "))).sort((a, b) => rank(a) - rank(b));
}

export function subjectOf(server: Server, tool: Tool): Argument | undefined {
  return filePathsOf(server, tool)[0] ?? namesIn(tool).find((it) => it.isRequired);
}

const item = (server: Server, name: Argument): string => itemOf(server.name, kindOf(name), `{${name.name}}`);

/** The argument that names the one item which a tool reads, if it reads no more than that. */
function itemReadBy(tool: Tool): Argument | undefined {
  const [[name], verb = ""] = [namesIn(tool), verbOf(tool)];
  const isOfOne =
    READS_ONE.has(verb) &&
    tool.words.every((it) => it === verb || OF_ONE_ITEM.has(singular(it))) &&
    !/fuzzy|partial|closest|backlink|linked|embed/i.test(JSON.stringify(tool.definition));
  return isOfOne && name?.isRequired ? name : undefined;
}

/** A name with one of these could not stand in a template. */
const canNameItems = ({ name }: Server): boolean => !/[{}$]/.test(name);

/** Other tools can read the folder in which a server keeps its notes, so a write marks the file there too. */
function fileBehind({ folders: [folder, ...others], isLocal, things }: Server, name: Argument): string[] {
  if (folder === undefined || others.length > 0 || !isLocal || name.words.at(-1) === "id") return [];
  if (name.role === "path") return [`file:${folder}/{${name.name}}`];
  return things === "your notes" ? [`file:${folder}/{${name.name}}.md`] : [];
}

export function fileWrites(server: Server, tool: Tool, isWriter = true): Write[] {
  const paths = filePathsOf(server, tool);
  const usual = !server.isLocal || !isWriter ? [] : verbOf(tool) === "export" ? paths.slice(-1) : paths.slice(0, 1);
  const written = paths.some(isDestination) ? paths.filter(isDestination) : usual;
  return written.map(({ name, isRequiredBySchema }) => ({
    resource: `file:{${name}}`,
    ...(!isRequiredBySchema && { optional: true }),
  }));
}

function itemWrites(server: Server, tool: Tool): Write[] {
  const [first, ...others] = namesIn(tool);
  if (!first?.isRequired || !canNameItems(server)) return [];
  const kindsRead = server.tools.flatMap((it) => itemReadBy(it) ?? []).map(kindOf);
  const names = [first, ...others.filter((it) => kindsRead.includes(kindOf(it)))];
  // A second name may be a new one, under which the item's old text can then be read.
  const renames = does(tool, COPIES) || names.length > 1;
  const sources = names.filter((it) => !isNew(it) && it.isRequired).slice(0, 1);
  const isOneSource = sources.length > 0 && !/merge|restore/.test(tool.words.join());
  const carries = isOneSource ? sources.map((it) => item(server, it)) : [wholeServer(server.name)];
  // With no new name among its arguments, a copy could land anywhere.
  const isNamed = !does(tool, COPIES) || names.length > 1;
  return [
    ...names.flatMap((name): Write[] => {
      const isSource = isOneSource && name === sources[0];
      const resources = [item(server, name), ...(name === first || isNew(name) ? fileBehind(server, name) : [])];
      // Without its name, the first marks the whole server. A file write would be refused.
      const isOptional = (at: number) => name !== first || (at > 0 && !name.isRequiredBySchema);
      const more = renames && !isSource && { carries };
      return resources.map((resource, at) => ({ resource, ...more, ...(isOptional(at) && { optional: true }) }));
    }),
    ...(isNamed ? [] : [{ resource: restOfPack(server.name), carries }]),
  ];
}

/** For a tool that stores what is not in its arguments: the write carries the label of its result, which is untrusted. */
export const ownResult = ({ definition }: Tool) => ({ tool: definition.name.replace(/[${}]/g, "?"), args: {} });

/** Empty where nothing can be named, so that the call marks its whole server. */
export function writesOf(server: Server, tool: Tool, { content }: Judgement): Write[] {
  const files = fileWrites(server, tool);
  const paths = filePathsOf(server, tool);
  const named = files.length > 0 ? files : itemWrites(server, tool);
  const withContent = named.map((it) => ({ ...it, ...(content.length > 0 && { content: [...content] }) }));
  const fetches = takes(tool, "url") && content.length === 0;
  if (!fetches && !does(tool, BRINGS_IN) && paths.length <= files.length) return withContent;
  const isAlwaysPlaced = withContent.some((it) => !it.optional) || !canNameItems(server);
  const places = isAlwaysPlaced ? withContent : [...withContent, { resource: restOfPack(server.name) }];
  return places.map((it) => ({ ...it, from: ownResult(tool) }));
}

/** A search or a listing names no item, so it takes every mark on the server and in its folders. */
export function readsOf(server: Server, tool: Tool): string[] {
  const paths = filePathsOf(server, tool);
  if (paths.some((it) => it.isRequired)) return paths.map(({ name }) => `file:{${name}}`);
  const folders = server.folders.map((folder) => `file:${folder}`);
  const name = itemReadBy(tool);
  return name && canNameItems(server) ? [item(server, name), ...folders] : folders;
}
