// The corner of the page: messages, and the stack of notices.

import { closeMessage, dismiss, fix, loadWholeError } from "./actions.js";
import { h, icon } from "./dom.js";
import { button, commandToCopy, scroller } from "./parts.js";
import { redraw, state } from "./state.js";
import { ago, label, plain, prose, say } from "./words.js";

export function dock(notices) {
  return h(
    "aside.dock",
    { "aria-label": plain(say("page.notices")) },
    state.messages.map(messageView),
    notices.length > 0 && stack(notices),
  );
}

function messageView(message) {
  const close = { "aria-label": plain(say("page.close")), onclick: () => closeMessage(message) };
  return h(
    "div.message",
    { "data-tone": message.tone },
    h("span.mark", {}, icon(message.tone === "good" ? "check" : "alert")),
    h("p", {}, prose(message.text)),
    h("button.button.quiet.square", { type: "button", ...close }, icon("cross")),
  );
}

function change(values) {
  Object.assign(state, values);
  redraw();
}

function stack(notices) {
  const fold = {
    id: "fold",
    type: "button",
    "aria-expanded": `${!state.isFolded}`,
    onclick: () => change({ isFolded: !state.isFolded, toDismiss: null }),
  };
  const title = label(say("page.notice_count", { count: notices.length }));
  const onkeydown = ({ key }) => {
    if (key === "Escape") change({ isFolded: true, toDismiss: null });
  };
  return h(
    "div.stack",
    { "data-folded": state.isFolded, onkeydown },
    h(
      "header",
      {},
      h("h2", {}, h("button.fold", fold, icon("chevron"), title)),
      !state.isFolded && notices.length > 1 && dismissAll(notices),
    ),
    !state.isFolded && h("ol.notices", {}, notices.map(card)),
  );
}

/** It asks first, and then dismisses only those that it asked about. */
function dismissAll(notices) {
  const asked = state.toDismiss;
  const text = asked ? say("page.cancel") : say("page.dismiss_all");
  return h(
    "div.buttons",
    {},
    button("quiet", text, () => change({ toDismiss: asked ? null : notices }), { key: "ask" }),
    asked &&
      button("plain", say("page.dismiss_count", { count: asked.length }), () => dismiss(asked)),
  );
}

function card(notice) {
  const { key, repository, repeats } = notice;
  const held = state.wholeErrors.get(key);
  const whole = held?.time === notice.time ? held.error : null;
  const error = (whole ?? notice.error).trimEnd();
  const problem = state.problems.get(key);
  return h(
    "li.notice",
    { key, tabindex: -1 },
    h(
      "p.source",
      {},
      h("strong", { title: repository.path, translate: "no" }, repository.name),
      h("code", { title: notice.command, translate: "no" }, notice.command),
      repeats > 1 && h("span.tag", {}, label(say("page.repeats", { count: repeats }))),
      ago(notice.time),
    ),
    h("h3", { id: `about-${key}` }, prose(notice.explanation)),
    error &&
      scroller(
        notice.is_cut ? "pre.output.log" : "pre.output",
        say("page.original_error"),
        h("samp", {}, error),
      ),
    notice.advice && !problem && h("p.advice", {}, prose(notice.advice)),
    notice.to_copy && commandToCopy(notice.to_copy),
    problem && h("p.problem", { "data-tone": "bad" }, prose(problem)),
    state.unlocking.has(key) ? lockQuestion(notice) : choices(notice, notice.is_cut && !whole),
  );
}

function choices(notice, isCut) {
  const about = { "aria-describedby": `about-${notice.key}` };
  const offered = (look, text, action, more) =>
    button(look, text, action, { key: "offer", ...about, ...more });
  const askAboutLock = () => {
    state.unlocking.set(notice.key, false);
    redraw();
    document.getElementById(`agree-${notice.key}`).focus();
  };
  const offers = {
    busy: () => offered("primary", say("page.fixing"), null, { isOff: true, picture: "spin" }),
    fix: () => offered("primary", say("page.fix"), () => fix(notice)),
    unlock: () => offered("caution", say("page.lock_start"), askAboutLock),
  };
  const isBusy = notice.is_busy || state.pending.has(notice.key);
  return h(
    "div.buttons",
    {},
    offers[isBusy ? "busy" : notice.offer]?.(),
    button("plain", say("page.dismiss"), () => dismiss([notice]), { isOff: isBusy, ...about }),
    isCut && button("quiet", say("page.whole_error"), () => loadWholeError(notice), { key: "all" }),
  );
}

function lockQuestion(notice) {
  const { key } = notice;
  const cancel = () => {
    state.unlocking.delete(key);
    redraw();
  };
  const box = {
    id: `agree-${key}`,
    type: "checkbox",
    "aria-describedby": `warning-${key}`,
    checked: state.unlocking.get(key),
    onchange: ({ target }) => {
      state.unlocking.set(key, target.checked);
      redraw();
    },
  };
  return h(
    "div.question",
    {},
    h("p", { id: `warning-${key}` }, prose(say("page.lock_warning"))),
    h("label", {}, h("input", box), h("span", {}, prose(say("page.lock_agree")))),
    h(
      "div.buttons",
      {},
      button("danger", say("page.lock_remove"), () => fix(notice, true), { isOff: !box.checked }),
      button("quiet", say("page.cancel"), cancel),
    ),
  );
}
