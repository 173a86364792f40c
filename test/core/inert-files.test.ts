import { describe, expect, test } from "vitest";
import { isInertName } from "../../src/core/inert-files.ts";

const INERT = [
  "notes.md",
  "./docs/Summary.MD",
  "/home/claude/notes/todo.txt",
  "C:/Users/ann/Documents/report.pdf",
  "/tmp/Invoice #12 (March).pdf",
  "Meeting 10:30.md",
  "product-requirements.md",
  "garden-tools.md",
  "agenda.md",
  "assembly-instructions.pdf",
  "Überblick.csv",
  "shots/page.png",
];
const NOT_INERT = {
  "a type that is not listed": ["App.tsx", "main.go", "Dockerfile", "install.sh", "a.html", "a.svg", "a.json", "a", ""],
  "an assistant's instructions": ["CLAUDE.local.md", "a/agents.MD", "AGENTS.override.md", "x.prompt.md", "WARP.md"],
  "a build's input": ["requirements.txt", "dev-requirements.txt", "requirements/dev.txt", "CMakeLists.txt"],
  "a dot-file or dot-folder": [".notes.md", "a/.github/notes.md", "a/../notes.md"],
  "a folder that is loaded whole": ["skills/pdf/forms.md", "/etc/conf.d/a.txt", "a.egg-info/top_level.txt"],
  "another spelling of such a name": [
    "AGENT\u017F.md",
    "AGE\u200CNTS.md",
    "CLAUDE~1.MD",
    "run.bat:x.txt",
    "rules./a.md",
  ],
  "a name that only looks inert": ["notes.md.sh", "notes.md/", "notes.md\n", "a\\.git\\b.md", "nul.txt"],
};

describe("the list of inert files", () => {
  test.each(INERT)("holds %s", (path) => expect(isInertName(path)).toBe(true));
  test.each(Object.entries(NOT_INERT))("leaves out %s", (_, paths) => expect(paths.filter(isInertName)).toEqual([]));
});
