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

const LOOKS = [
  ["good", "check", ["PASSED"]],
  ["accent", "detour", ["REPAIRED", "FIX_APPLIED", "verified"]],
  ["busy", "spin", ["running", "applying"]],
  ["bad", "cross", ["FAILED", "LIMIT_REACHED", "limit-reached"]],
  ["warn", "alert", ["NEEDS_CONFIRMATION", "needs-confirmation", "stopped-short"]],
  ["warn", "undo", ["partly-undone"]],
  ["warn", "pause", ["interrupted"]],
  ["quiet", "undo", ["undone", "rolled-back"]],
];

function look(status) {
  return LOOKS.find(([, , statuses]) => statuses.includes(status)) ?? ["quiet", "dash"];
}

export function mark(status) {
  const [tone, picture] = look(status);
  return h("span.mark", { "data-tone": tone }, icon(picture));
}

export function standing(status) {
  return h("span.standing", { "data-tone": look(status)[0] }, label(say(`page.state.${status}`)));
}

/** Only a hunk's counts tell a file's header from a changed line that starts with "--" or "++". */
export function diffView(lines) {
  const rows = [];
  let [left, former] = [0, ""];
  for (const line of lines) {
    const hunk = left <= 0 && /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      left = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      rows.push(h("span.hunk", {}, line));
    } else if (left > 0) {
      left -= { " ": 2, "+": 1, "-": 1 }[line[0]] ?? 0;
      rows.push(h({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line));
    } else if (line.startsWith("--- ")) {
      former = line;
    } else if (line.startsWith("+++ ")) {
      const name = line.endsWith(" /dev/null") ? former : line;
      rows.push(h("span.file", {}, name.replace(/^... (?:[ab]\/)?/, "")));
    } else if (!/^(?:diff --git|index) /.test(line)) {
      rows.push(h("span.hunk", {}, line));
    }
  }
  return scroller("pre.diff", say("page.diff"), h("code", {}, rows));
}
