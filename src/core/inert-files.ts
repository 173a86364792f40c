// Inert files are those that people read and no program runs or obeys. Untrusted text goes unasked into no other file.
// This is the only such list: labels, bounds and hooks all use it.

const anyOf = (...groups: string[]) => `(${groups.join(" ").replaceAll(" ", "|")})`;

/** Prose, tables, documents, pictures, sound and archives. A type that is not listed may run, as HTML, SVG and JSON may. */
const TYPE = anyOf(
  "md markdown txt text rst adoc csv tsv log",
  "pdf eml ics vcf rtf docx xlsx pptx odt ods odp epub",
  "png jpg jpeg gif webp heic tif tiff",
  "mp3 mp4 m4a wav ogg mov webm",
  "zip tar gz tgz",
);
const TEXT_TYPE = anyOf("md markdown txt text rst adoc");

/** An assistant loads text whose name has one of these words: `CLAUDE.local.md`, `copilot-instructions.md`. */
const ASSISTANT_WORD = anyOf("claude gemini qwen codex copilot agents? skills? memory instructions prompts? rules");
/** The same for words that are common in other names, so only as the first part: `WARP.md`. */
const ASSISTANT_NAME = anyOf("conventions warp crush opencode replit iflow llms llms-full soul heartbeat tools");
/** A build or an installer obeys a `.txt` file whose name has one of these words: `dev-requirements.txt`. */
const BUILD_WORD = anyOf("requirements? constraints cmakelists cmakecache conanfile vcpkg meson");
const BUILD_NAME = anyOf("apt packages runtime entry_points compile_flags config cmdline robots");

/** A program loads whatever lies in these folders, under any name. */
const LOADED_FOLDER = anyOf(
  "agents skills commands prompts rules instructions memory memories memory-bank",
  "requirements constraints node_modules site-packages",
  String.raw`[^/]*\.d [^/]*\.(dist|egg)-info`,
);

const withWord = (word: string, type: string) => String.raw`(^|[/._-])${word}([._-][^/]*)?\.${type}$`;
const named = (name: string, type: string) => String.raw`(^|/)${name}(\.[^/]*)?\.${type}$`;

const INERT_TYPE = new RegExp(String.raw`\.${TYPE}$`);
const OBEYED = [
  withWord(ASSISTANT_WORD, TEXT_TYPE),
  named(ASSISTANT_NAME, TEXT_TYPE),
  withWord(BUILD_WORD, "txt"),
  named(BUILD_NAME, "txt"),
  `(^|/)${LOADED_FOLDER}/`,
  // Settings live in dot-files and dot-folders.
  String.raw`(^|/)\.`,
].map((source) => new RegExp(source));

/** Spellings that a file system may take for another name. */
const AMBIGUOUS = [
  // macOS skips some invisible characters.
  /[\p{C}\\]/u,
  // Windows: a stream of another file (`run.bat:x.txt`), a short name (`CLAUDE~1.MD`), a dropped dot or space, a device.
  /\.[a-z]\w*:/,
  /(^|\/)[^/.]{1,6}~\d+\.[^/.]+$/,
  /[. ]\//,
  /(^|\/)(con|prn|aux|nul|(com|lpt)\d) *\.[^/]*$/,
];

const MAX_PATH_LENGTH = 4096;

/** Whether a file is inert, going by its path alone. The path has forward slashes, and may be relative. */
export function isInertName(path: string): boolean {
  if (path.length > MAX_PATH_LENGTH) return false;
  // Upper case first, so that a letter such as the dotless ı meets the letter that a file system may fold it to.
  const name = path.normalize("NFKC").toUpperCase().toLowerCase().replace(/^\.\//, "");
  return INERT_TYPE.test(name) && ![...OBEYED, ...AMBIGUOUS].some((pattern) => pattern.test(name));
}
