// Control and format characters (bidirectional overrides, zero widths, tags), separators, and what renders as nothing.
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const spell = (character: string): string => `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** Text that cannot move a terminal's cursor, reorder itself or hide a part. Line breaks and tabs stay. */
export const visible = (text: string): string => text.replaceAll("\r\n", "\n").replace(UNSEEN, spell);

/** What only picks the look of an emoji, or joins two. */
const IN_EMOJI = /(?<=\p{Extended_Pictographic}\p{Emoji_Modifier}?)\uFE0F?(\u200D(?=\p{Extended_Pictographic}))?/gu;

/** Whether a text holds a character that a model reads and a person cannot. */
export const hasUnseen = (text: string): boolean =>
  text.replaceAll("\r\n", "\n").replace(IN_EMOJI, "").search(UNSEEN) >= 0;

/** For addresses and hosts: anything but printable ASCII is spelled out, so that a look-alike shows. */
export const visibleAddress = (text: string): string => text.replace(/[^ -~]/gu, spell);

/** For a surface that may render Markdown or HTML: a space breaks whatever would load something or disguise a link. */
export const inert = (text: string): string =>
  visible(text).replace(/!(?=\[)|\](?=\()|<(?=[a-z][a-z0-9]*[\s/>])/gi, "$& ");
