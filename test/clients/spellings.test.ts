// The rules for Windows and macOS go by a path's text, so they are tested here on any system. windows.wine.ts runs them.
import { expect, test } from "vitest";
import { inGitBash, isAmbiguous, native, plainName, shareOf, withoutPrefix } from "../../src/policy/spellings.ts";

const raw = String.raw;

test.each([
  ["/c/users/me/a.txt", "c:/users/me/a.txt"],
  ["/C", "C:/"],
  ["/C:/users", "C:/users"],
  ["/cygdrive/c/users", "c:/users"],
  ["/proc/cygdrive/c/users", "c:/users"],
  ["///c//users", "c:/users"],
  ["/usr/../c/./users", "c:/users"],
  ["/c/../d/a", "d:/a"],
  ["../../../../d/a", "d:/a"],
  ["src/a.ts", "C:/work/app/src/a.ts"],
  [raw`src\a.ts`, "C:/work/app/src/a.ts"],
  [raw`\users\me`, "C:/users/me"],
  [raw`D:\a\..\b`, "D:/b"],
  [raw`\\?\C:\users`, "C:/users"],
  ["//./c:/users", "c:/users"],
  ["/tmp/a", "C:/Temp/a"],
  ["//host/share/a", "//host/share/a"],
  ["/etc/hosts", undefined],
  ["/mnt/c/users", undefined],
  ["/tmpx", undefined],
  ["/", undefined],
  ["../../..", undefined],
  ["d:a.txt", undefined],
])("Git Bash takes %s to %s", (word, place) => {
  expect(inGitBash(word, raw`C:\work\app`, raw`C:\Temp`)).toBe(place);
});

test.each([
  ["win32", raw`\\Host\Share\a`, "//host/share"],
  ["win32", raw`/\host/share\a`, "//host/share"],
  ["win32", raw`\\ host\share`, "// host/share"],
  ["win32", raw`\\host@SSL@443\dav\a`, "//host@ssl@443/dav"],
  ["win32", raw`\\?\UNC\host\share\a`, "//?/unc/host/share"],
  ["win32", raw`\??\UNC\host\share\a`, "/??/unc/host"],
  ["win32", raw`\\?\GLOBALROOT\Device\Mup\host\share`, "//?/globalroot"],
  ["win32", raw`\\.\C:\..\UNC\host\share`, "//./c:"],
  ["win32", raw`\\.\pipe\a`, "//./pipe"],
  ["win32", raw`\\?\C:\users`, undefined],
  ["win32", raw`C:\users`, undefined],
  ["darwin", "/net/host/a", "/net/host"],
  ["darwin", "/usr/../NET//host/a", "/net/host"],
  ["darwin", "/System/Volumes/Data/net/host/a", "/net/host"],
  ["darwin", "/.vol/16777220/2", "/.vol/16777220"],
  ["darwin", "/Users/me/net/a", undefined],
  ["linux", "//host/share", undefined],
])("on %s, the share of %s is %s", (platform, path, share) => {
  expect(shareOf(path, platform)).toBe(share);
});

test.each(["a.txt.", "a.txt . ", "a.txt:more", "a.txt::$DATA", "a.txt.:more"])("Windows opens a.txt for %s", (name) => {
  expect([plainName(name, "win32"), plainName(name, "linux")]).toEqual(["a.txt", name]);
  expect([`C:\\b\\${name}`, `C:/${name}/b`].map((it) => isAmbiguous(it, "win32"))).toEqual([true, true]);
});

test("plain paths are left alone", () => {
  const plain = [raw`C:\My notes\.git\..\a.b.txt`, raw`\\?\C:\a`, raw`C:\console.txt`];
  expect(plain.filter((it) => isAmbiguous(it, "win32"))).toEqual([]);
  expect(isAmbiguous(raw`C:\a\NUL.txt`, "win32")).toBe(true);
  expect([native("/c/a", "win32"), native("/c/a", "darwin")]).toEqual(["c:/a", "/c/a"]);
  expect(withoutPrefix("/System/Volumes/Data/Users/me", "darwin")).toBe("/Users/me");
});
