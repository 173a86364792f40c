// The tables of docs/reference/labels.md.
import { packSchema } from "../../src/policy/label-schema.ts";
import { keyTable } from "./table.ts";

const tool = {
  access: "`bounded` only reads. `privileged`, the default, has effects.",
  "input.integrity":
    "The worst integrity accepted for the call and its arguments. The default is `constrained` for a privileged tool and `untrusted` for a bounded one. Use `trusted` for paying, deleting, sharing and running code.",
  "input.args": 'The same for single arguments, as in `{ "body": "untrusted" }`.',
  "input.confidentiality":
    "`private` says that what is passed stays with you. `public`, the default, makes the tool **outward**. Use that for anything that can be shared.",
  "input.audience":
    "What names the recipients: an argument, a path (`guests[*].email`) or a typed id (`github:{owner}/{repo}`). Without it, the recipient is anyone.",
  "input.unaddressed":
    "`private` if a call with no recipient reaches nobody, like an event with no guests. The default is `public`.",
  "input.refers": "Arguments that point at private data, such as an attachment.",
  "input.says":
    "How a question starts, as in `Send {attach} to {@audience}`. The first template whose slots all have values is used.",
  "input.paths": "Arguments that are [paths on this machine](#paths).",
  "input.picks":
    'For each argument, the listings of this server that it may be picked from, as in `{ "channel": ["list_channels:$[*].name"] }`. An unchanged handle from there counts as constrained, and stays hidden.',
  "input.named": "A pick in `argument` counts only if [the planner named it](#named-picks) in `by`.",
  "input.writes": "The [resources](#writes-and-reads) that the call changes.",
  "input.revision":
    "`repository` and `argument` are the arguments that name a git repository and a revision in it. A revision that was only fetched is not trusted.",
  "input.files":
    'For each argument, the file that it goes into, as in `{ "content": "{path}" }`. See [inert files](#inert-files). By default every argument goes into each `file:` of `writes`.',
  "input.payment":
    "For [standing rules](asking-less.md#standing-rules): the arguments that hold the `payee`, `amount` and `currency`, and in `picked` any others that an outsider may pick.",
  "output.integrity": "Who could have written the result: `trusted`, `constrained`, or by default `untrusted`.",
  "output.confidentiality": "Whether the result is `public`, or by default `private`.",
  "output.fields":
    "For each JSONPath, that part's `integrity`, and optionally its own `confidentiality` and `readers`. Anything better than untrusted needs a `schema`, and a value that fails it is untrusted. See also [`trustedIf`](asking-less.md#your-own-records).",
  "output.readers":
    "Who knows each item already. `each` is the path of the items. `from` holds paths below it, or typed ids filled from the item (`slack:{$.channel}`) or from an argument (`slack:{channel}`).",
  "output.parse": "Makes [prose into data](#parsing-prose).",
  "output.embedded": "Takes the text of the result's one embedded resource as its data.",
  "output.errors":
    "For each code, the pattern that such an error starts with. The planner sees the code, and never the text.",
  "output.setsIsError":
    "The server sets `isError` on every failure, so `errors` is matched against nothing else. Set it wherever a result can begin with someone's text.",
  "output.ok":
    '`true` if whatever is not an error is a success, or the pattern that a success starts with. The view then says `"ok": true`.',
  "output.statuses": "For each word, such as `queued`, the pattern that the text starts with. The view gives the word.",
  "output.cut":
    "`pattern` is how a shortened text ends. Its first group, of up to 7 digits, is the value of `argument` that gives the rest.",
  "output.sha":
    "The pattern that the text starts with. If its first group is 40 or 64 hex digits, the view gives them as `sha`.",
  "output.echoes":
    'For each place in the result, the argument that is repeated there, as in `{ "$.event.title": "title" }`. The planner sees its own argument in that place. Nothing is compared, so it cannot test a guess.',
  "output.sources":
    "Where the whole result comes from, as `file:{path}` or a typed id. If you trust each source, the result is trusted, unless the label sets `output.integrity`.",
  "output.address":
    "The same for a page. `pattern` matches the whole text, and its first group is the final address. If `unless` is found, the address is unknown.",
  "output.name":
    "What a question calls the result: a `kind` such as `mail`, and templates for its `title` and who it is `by`. `each` divides it into items that you can vouch for one by one.",
  "output.reads": "The [resources](#writes-and-reads) whose marks the result takes.",
  "output.lists": "Like `reads`, for a result that holds only names.",
  "output.parts": "Parts, at `each`, that take only the marks of the resource in their own `reads`.",
  "output.sections":
    "For a text such as a diff. Past `after` lines, a section begins at each line like `start`, and takes the marks of the files in the groups of `names`. A text that starts like `unless` takes every mark. Use it only where content cannot suppress such a line.",
  cases: "Other labels for [particular arguments](#cases).",
  drafted:
    "The digest of the tool's definition, in a drafted label. If the tool changes, it gets the strict label again.",
};

const labelCase = {
  when: 'For each argument: a glob, a list of globs, `{ "pattern": RE2 }` or `{ "except": RE2 }`. See [the example](#cases). `@paths` stands for all of `input.paths`, and `@access` for the label\'s own access.',
  deny: "Refuses the call. No approval overrides this.",
  says: "How the question starts in this case.",
  access: "Overrides the label's: `bounded` or `privileged`.",
  input: "Overrides `integrity`, `confidentiality`, `unaddressed` and `args`.",
  output:
    "Overrides `integrity` and `confidentiality`. `noReaders` and `noSources` drop the label's readers and sources.",
};

const write = {
  resource: "What is written, such as `file:{path}`. A write with no other key can be just this string.",
  from: "For a move: the `tool` and `args` that would read the source. The write carries that label along.",
  carries: "Resources whose marks the write brings along, as renaming a note does.",
  each: "A list argument. Each item marks its own resource, such as `memory:graph/entities/{$.name}`.",
  content: "Arguments that end up only inside the resource. The others also mark its name.",
  text: "How a file's text changes: the arguments with the `new` text and the `old` text that it replaces, and with `each` a list of such pairs. Your own lines then stay readable.",
  texts:
    "With `each`: the key of a list of texts that the server keeps apart, so that only the untrusted ones are hidden.",
  optional: "A call that gives none of the resource's arguments writes nothing.",
};

const parse = {
  from: "Where the text is in a structured result.",
  as: "`json` parses the text, or the first group of `pattern`. `lines` makes a list of lines. `records` makes a list with the named groups of each match.",
  pattern: "The pattern for those.",
  empty: "The text that stands for an empty list.",
  forgeable:
    "Whether outsiders can write the delimiter, like a line break in a file's name. It is true by default, except for `json`. Fields are then at best constrained and give no readers, and only a path inside the listed folder can be picked.",
  openPicks:
    "A forged item can hold nothing that an outsider could not put in a real one, so `picks` may name any item.",
};

const pack = {
  $schema: "For completion in an editor.",
  server: "The server that the pack was written from.",
  version: "That server's version.",
  reports: "The version that the server gives for itself, if that differs, or `false` if it gives none of use.",
  labelledBy: "Who wrote the labels, and from what.",
  matches: "Package names and URL prefixes by which `init` picks a shipped pack.",
  arguments:
    "Each tool's arguments. A tool that gains another gets the strict label, but keeps its denials, paths and marks.",
  tools: "Each tool's [label](#keys).",
  older: "[Labels](#keys) that are laid over `tools` for an older or unknown version.",
  resources: "The `integrity` and `confidentiality` of its resources.",
  prompts: "The `integrity` and `confidentiality` of its prompts.",
};

export const labelTables = () => ({
  tool: keyTable(packSchema, ["tools"], tool),
  case: keyTable(packSchema, ["tools", "cases"], labelCase),
  write: keyTable(packSchema, ["tools", "input", "writes"], write),
  parse: keyTable(packSchema, ["tools", "output", "parse"], parse),
  pack: keyTable(packSchema, [], pack),
});
