// The corner of the page: messages, and the stack of notices.

import {
  closeMessage,
  dismiss,
  fix,
  foldNotices,
  showFix,
  showWholeError,
  toggleChanges,
} from "./actions.js";
import { h, icon } from "./dom.js";
import { button, commandToCopy, diffView, scroller } from "./parts.js";
import { linkTo, place } from "./place.js";
import { redraw, state } from "./state.js";
import { ago, exactly, label, plain, prose, say } from "./words.js";

export function dock(notices) {
  return h(
    "aside.dock",
    { "aria-label": plain(say("page.notices")) },
    state.messages.map(messageView),
    notices.length > 0 && stack(notices),
  );
}

function closer(onclick) {
  const attributes = { type: "button", "aria-label": plain(say("page.close")), onclick };
  return h("button.button.quiet.square", attributes, icon("cross"));
}

function messageView(message) {
  return h(
    "div.message",
    { "data-tone": message.tone },
    h("span.mark", {}, icon({ good: "check", quiet: "dash" }[message.tone] ?? "alert")),
    h("p", { tabindex: 0 }, prose(message.text)),
    closer(() => closeMessage(message)),
  );
}

/** What the dialog holds. */
export function wholeError({ notice, error, has_gap: hasGap }) {
  const title = h("h2", { id: "whole-title" }, label(say("page.original_error")));
  return [
    h(
      "header",
      {},
      title,
      closer(() => document.getElementById("whole").close()),
    ),
    source(notice),
    scroller("pre.output", say("page.original_error"), h("samp", {}, error.trimEnd())),
    hasGap && h("p.meta", {}, prose(say("page.error_gap"))),
  ].filter(Boolean);
}

function change(values) {
  Object.assign(state, values);
  redraw();
}

function stack(notices) {
  const isFolded = Boolean(place().folded);
  const fold = {
    id: "fold",
    type: "button",
    "aria-expanded": `${!isFolded}`,
    onclick: () => foldNotices(!isFolded),
  };
  const title = label(say("page.notice_count", { count: notices.length }));
  const onkeydown = ({ key }) => {
    if (key === "Escape" && !state.toDismiss && !state.unlocking.size) foldNotices(true);
  };
  return h(
    "div.stack",
    { "data-folded": isFolded, onkeydown },
    h(
      "header",
      {},
      h("h2", {}, h("button.fold", fold, icon("chevron"), title)),
      !isFolded && notices.length > 1 && dismissAll(notices),
    ),
    !isFolded && h("ol.notices", {}, notices.map(card)),
  );
}

export function cancelQuestions() {
  state.unlocking.clear();
  change({ toDismiss: null });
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

function source({ repository, folder, command }) {
  return h(
    "p.source",
    { translate: "no" },
    h("strong", {}, repository.label, folder && h("span.folder", {}, `/${folder}`)),
    " ",
    h("code", {}, command),
  );
}

function card(notice) {
  const { key, version, repeats, cause, fixes, reasons } = notice;
  const problem = state.problems.get(version);
  const found = reasons && !reasons.length && !fixes.length ? [say("page.no_fix")] : reasons;
  const advice = problem ? [] : (found ?? [notice.advice].filter(Boolean));
  return h(
    "li.notice",
    { key, tabindex: -1 },
    source(notice),
    h(
      "p.when",
      {},
      ago(notice.time),
      exactly(notice.time),
      repeats > 1 && h("span.tag", {}, label(say("page.repeats", { count: repeats }))),
    ),
    h("h3", { id: `about-${key}` }, prose(notice.explanation)),
    cause && scroller("pre.output", say("page.original_error"), h("samp", {}, cause)),
    fixes.map((each) => plan(each, notice)),
    advice.map((text) => h("p.advice", {}, prose(text))),
    notice.to_copy && commandToCopy(notice.to_copy),
    problem && h("p.problem", { id: `problem-${version}`, "data-tone": "bad" }, prose(problem)),
    state.unlocking.has(version) ? lockQuestion(notice) : choices(notice),
  );
}

/** A lock's warning is in its question. */
function plan({ summary, warning, diff, lines_left_out: count }, { version, offer }) {
  const hasChanges = state.shownChanges.get(version);
  return h(
    "div.plan",
    {},
    h("p", {}, prose(say("page.plan", { summary }))),
    warning && offer !== "unlock" && h("p.warning", { "data-tone": "warn" }, prose(warning)),
    hasChanges && diff.length > 0 && diffView(diff),
    hasChanges && count > 0 && h("p.meta", {}, prose(say("page.left_out", { count }))),
  );
}

/** No fix is offered until the notice can say what it does. */
function choices(notice) {
  const { key, version, fixes, repository, run } = notice;
  const about = { "aria-describedby": `about-${key}` };
  const offered = (look, text, action, more) =>
    button(look, text, action, { key: "offer", ...about, ...more });
  const askAboutLock = () => {
    state.unlocking.set(version, false);
    redraw();
    const box = document.getElementById(`agree-${key}`);
    box.focus({ preventScroll: true });
    box.closest(".question").scrollIntoView({ block: "nearest" });
  };
  const itsRun = { repository: repository.id, view: "", show: "", query: run, open: [run] };
  const waiting = { isOff: true, picture: "spin" };
  const lookText = notice.reasons ? say("page.look_again") : say("page.look");
  const offers = {
    fixing: () => offered("primary", say("page.fixing"), null, waiting),
    looking: () => button("plain", say("page.looking"), null, { key: "look", ...waiting }),
    look: () => button("plain", lookText, () => showFix(notice), { key: "look", ...about }),
    fix: () => offered("primary", say("page.fix"), () => fix(notice)),
    unlock: () => offered("caution", say("page.lock_start"), askAboutLock),
  };
  const isBusy = notice.is_busy || state.pending.has(key);
  const busy = fixes.length || notice.is_busy ? "fixing" : "looking";
  const hasMore = notice.is_cut || notice.cause !== notice.error.trimEnd();
  return h(
    "div.buttons",
    {},
    offers[isBusy ? busy : notice.offer && (fixes.length ? notice.offer : "look")]?.(),
    button("plain", say("page.dismiss"), () => dismiss([notice]), { isOff: isBusy, ...about }),
    fixes.some(({ diff }) => diff.length) &&
      button("quiet", say("page.diff"), () => toggleChanges(notice), {
        key: "changes",
        picture: "chevron",
        "aria-expanded": `${Boolean(state.shownChanges.get(version))}`,
      }),
    hasMore &&
      button("quiet", say("page.whole_error"), () => showWholeError(notice), { key: "all" }),
    run &&
      button("quiet", say("page.its_run"), () => location.assign(linkTo(itsRun)), { key: "run" }),
  );
}

function lockQuestion(notice) {
  const { key, version } = notice;
  const box = {
    id: `agree-${key}`,
    type: "checkbox",
    "aria-describedby": `warning-${key}`,
    checked: state.unlocking.get(version),
    onchange: ({ target }) => {
      state.unlocking.set(version, target.checked);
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
      button("quiet", say("page.cancel"), cancelQuestions),
    ),
  );
}
