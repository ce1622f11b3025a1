// Small pieces that runs and notices share.

import { copy } from "./actions.js";
import { h, icon } from "./dom.js";
import { state } from "./state.js";
import { label, plain, say } from "./words.js";

/**
 * It stays focusable while it is off. The second half of a double click is ignored: by then
 * another notice's button may lie under the pointer.
 */
export function button(look, text, action, { isOff = false, picture, ...attributes } = {}) {
  const onclick = (event) => isOff || event.detail > 1 || action();
  const given = { type: "button", "aria-disabled": isOff, onclick, ...attributes };
  return h(`button.button.${look}`, given, picture && icon(picture), label(text));
}

/** A box that scrolls, so a keyboard must be able to reach it. */
export function scroller(selector, name, ...content) {
  const attributes = { tabindex: 0, role: "group", "aria-label": plain(name), translate: "no" };
  return h(selector, attributes, content);
}

export function commandToCopy(line) {
  const text = state.copied === line ? say("page.copied") : say("page.copy");
  // Each word is a box, so that a line never breaks inside `--rebase`.
  const words = line.split(" ").flatMap((word) => [" ", h("span", {}, word)]);
  return h(
    "div.to-copy",
    {},
    h("code", { translate: "no" }, words.slice(1)),
    button("quiet", text, () => copy(line)),
  );
}
