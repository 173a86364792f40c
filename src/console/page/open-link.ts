import { localHostsOf } from "../../core/text/hosts.ts";
import { isPrivate, type Label } from "../../core/label.ts";
import { confirmThen } from "./dialog.ts";
import { h, type Child } from "./dom.ts";
import { address } from "./text.ts";

/** A name before the host can pose as the host, so such an address is only shown. */
const mayOpen = (url: URL): boolean =>
  /^https?:$/.test(url.protocol) && !url.username && !url.password && localHostsOf(url.href, true).length === 0;

/** Opens a public web address, once the person has seen where it leads. */
export function openButton(url: URL, label: Label): Child {
  if (!mayOpen(url)) return undefined;
  const about = [
    h("p", {}, h("code", {}, address(url.href))),
    label.integrity !== "trusted" && h("p", {}, "An outsider may have chosen this address."),
    isPrivate(label) &&
      h(
        "p",
        { class: "caution" },
        "Private data could have shaped this address. Opening it tells that site everything in it.",
      ),
  ];
  const onclick = () =>
    confirmThen(["Open ", address(url.host), "?"], about, "Open", async () => {
      open(url, "_blank", "noopener,noreferrer");
    });
  return h("button", { type: "button", class: "link tool", "aria-haspopup": "dialog", onclick }, "Open");
}
