// What the buttons do.

import { get, PATIENCE, post } from "./api.js";
import { look, refresh, speak } from "./loading.js";
import { amend, place } from "./place.js";
import { redraw, state } from "./state.js";
import { say } from "./words.js";

const MESSAGE_TIME = 10000;
const COPIED_TIME = 2000;
const MOST_MESSAGES = 3;

/** An error or a warning stays until it is closed. */
function tell(text, tone) {
  const message = { text, tone };
  state.messages = [...state.messages, message].slice(-MOST_MESSAGES);
  if (tone === "good" || tone === "quiet") setTimeout(() => closeMessage(message), MESSAGE_TIME);
  speak(text);
  redraw();
  return message;
}

export function closeMessage(message) {
  state.messages = state.messages.filter((each) => each !== message);
  redraw();
}

/** One request at a time for each `key`. */
async function act(key, send, onRefusal = (refusal) => tell(refusal.text, "bad")) {
  if (state.pending.has(key)) return;
  state.pending.add(key);
  redraw();
  let lateness;
  const timer = setTimeout(() => (lateness = tell(say("page.timed_out"), "bad")), PATIENCE);
  try {
    const { message, has_warnings: hasWarnings } = (await send()) ?? {};
    if (message) tell(message, hasWarnings ? "warn" : "good");
  } catch (refusal) {
    await onRefusal(refusal);
  }
  clearTimeout(timer);
  closeMessage(lateness);
  await refresh();
  state.pending.delete(key);
  redraw();
}

export function fix(notice, confirmed = false) {
  const { key, version, repository, id, kind, time } = notice;
  state.problems.delete(version);
  state.unlocking.delete(version);
  // What is agreed to for a lock is its question. Its plan changes with whoever may hold it.
  const plan = state.shownChanges.has(version) ? notice.plan_with_changes : notice.plan;
  const fields = { repository: repository.id, id, kind, time, confirmed };
  const send = () => post("fix", confirmed ? fields : { ...fields, plan });
  return act(key, send, async (refusal) => {
    if (refusal.type === "PLAN_CHANGED") await look(notice).then(redraw, redraw);
    report(notice, refusal);
  });
}

/** The diff that a run left may be old, and this click is leave to plan again. */
export function toggleChanges(notice) {
  const isOpening = !state.shownChanges.get(notice.version);
  state.shownChanges.set(notice.version, isOpening);
  redraw();
  if (isOpening && notice.offer === "fix") look(notice).then(redraw, redraw);
}

export function showFix(notice) {
  state.problems.delete(notice.version);
  return act(
    notice.key,
    () => look(notice),
    (refusal) => report(notice, refusal),
  );
}

/** On the notice; and in a message too, if the notice is out of sight by now. */
function report({ version, repository, command }, { type, text }) {
  if (type === "NO_SUCH_NOTICE") return tell(say("page.already_closed"), "quiet");
  if (type === "BEING_FIXED" || type === "NOTICE_OUTDATED") return tell(text, "quiet");
  if (type === "NOTICE_CHANGED") return tell(text, "bad");
  state.problems.set(version, text);
  redraw();
  if (isInSight(document.getElementById(`problem-${version}`))) return speak(text);
  return tell(say("page.about", { name: repository.label, command, text }), "bad");
}

function isInSight(element) {
  if (!element) return false;
  const [own, list] = [element, element.closest("ol")].map((each) => each.getBoundingClientRect());
  const firstLine = own.top + Math.min(own.height, 32);
  return own.top >= list.top && firstLine <= list.bottom;
}

/** Each as it was shown: one whose command has failed again since then stays. */
export function dismiss(notices) {
  state.toDismiss = null;
  const requests = () =>
    [...Map.groupBy(notices, (notice) => notice.repository.id)].map(([repository, its]) => {
      const times = Object.fromEntries(its.map(({ id, time }) => [id, time]));
      return post("dismiss", { repository, ids: Object.keys(times), times });
    });
  return act(`dismiss ${notices[0].key}`, () => Promise.all(requests()));
}

export function undo(repository, { id }) {
  return act(id, () => post("undo", { repository: repository.id, id }));
}

export function dismissCrash(repository, { id }) {
  return act(id, () => post("dismiss_crash", { repository: repository.id, id }));
}

export async function showWholeError(notice) {
  try {
    const whole = await get("error", { repository: notice.repository.id, id: notice.id });
    state.wholeError = { ...whole, notice };
    const dialog = document.getElementById("whole");
    dialog.showModal();
    redraw();
    dialog.querySelector("pre").focus();
  } catch (refusal) {
    tell(refusal.text, "bad");
  }
}

/** Open or close a run's timeline or its log. `list` is "open" or "logs". */
export function toggle(list, { id }) {
  const others = place()[list].filter((each) => each !== id);
  amend({ [list]: place()[list].includes(id) ? others : [...others, id] });
  redraw();
  refresh();
}

/** The newest is remembered, as it is the last to leave the page. */
export function unfold(runs, isWanted) {
  const others = place().unfolded.filter((id) => !runs.some((run) => run.id === id));
  amend({ unfolded: isWanted ? [...others, runs[0].id] : others });
  redraw();
}

export function foldNotices(isWanted) {
  state.toDismiss = null;
  amend({ folded: isWanted ? "1" : "" });
  redraw();
}

export async function copy(line) {
  try {
    await navigator.clipboard.writeText(line);
  } catch {
    return tell(say("page.copy_failed"), "bad");
  }
  state.copied = line;
  speak(say("page.copied"));
  setTimeout(() => {
    state.copied = null;
    redraw();
  }, COPIED_TIME);
  return redraw();
}
