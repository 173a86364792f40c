import * as z from "zod";

const names = z.array(z.string().min(1));

/** The config keys of Claude Code's hooks. Globs are relative to the project's folder, unless absolute or from `~`. */
export const hookKeys = {
  hooks: z
    .strictObject({
      /** Files that no outsider writes. */
      trusted: names.default(["**"]),
      /** Exceptions to `trusted`. */
      untrusted: names.default([]),
      /** More programs that print nothing from outside, such as a build tool. */
      commands: names.default([]),
    })
    .prefault({}),
};
