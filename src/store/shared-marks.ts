import type { Label } from "../core/label.ts";
import type { Resources } from "./types.ts";

const anonymous = (label: Label): Label => ({ ...label, readers: label.readers && [], sources: [] });

/**
 * With marks of their own, one person could write untrusted text where another reads it as trusted. So the marks are
 * the operator's, and hold nothing about the writer.
 */
export const sharedMarks = (marks: Resources): Resources => ({
  mark: (resource, label, { names = label } = {}) =>
    marks.mark(resource, anonymous(label), { names: anonymous(names) }),
  labelOf: (resource) => marks.labelOf(resource),
  near: (resources) => marks.near(resources),
  lease: (resources, signal) => marks.lease(resources, signal),
  labelOfAll: (start) => marks.labelOfAll(start),
  list: async () => [],
  within: async () => [],
});
