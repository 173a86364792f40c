// A config that a dotfile manager keeps behind a link.
import { copyFileSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { connect } from "../support/proxy.ts";

export const hasLinks = process.platform !== "win32";

function point(link, target) {
  rmSync(link, { force: true });
  symlinkSync(target, link);
}

/** Each gives the path that the person names, and what points it at the next version of the file. */
export const MANAGERS = {
  "a link to the file": (place, version) => [
    place.path("link.json"),
    (n) => point(place.path("link.json"), `${version(n)}/c.json`),
  ],
  "a link to its folder": (place, version) => [
    place.path("now", "c.json"),
    (n) => point(place.path("now"), version(n)),
  ],
  "a file that becomes a link": (place, version) => [
    place.path("own.json"),
    (n) =>
      n === 1
        ? copyFileSync(place.config, place.path("own.json"))
        : point(place.path("own.json"), `${version(n)}/c.json`),
  ],
};

export function managed(place, kind = "a link to the file") {
  function version(number) {
    mkdirSync(place.path(`v${number}`));
    copyFileSync(place.config, place.path(`v${number}`, "c.json"));
    return place.path(`v${number}`);
  }
  const [config, switchTo] = MANAGERS[kind](place, version);
  switchTo(1);
  return { config, switchTo, start: (more?) => connect({ ...place, config }, more) };
}
