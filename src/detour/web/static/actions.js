// What the buttons do.

import { get, PATIENCE, post } from "./api.js";
import { refresh, speak } from "./loading.js";
import { redraw, state } from "./state.js";
import { say } from "./words.js";

const MESSAGE_TIME = 10000;
const COPIED_TIME = 2000;
const MOST_MESSAGES = 3;

/** An error stays until it is closed. */
function tell(text, tone) {
  const message = { text, tone };
  state.messages = [...state.messages, message].slice(-MOST_MESSAGES);
  if (tone !== "bad") setTimeout(() => closeMessage(message), MESSAGE_TIME);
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
    const { message } = await send();
    if (message) tell(message, "good");
  } catch (refusal) {
    onRefusal(refusal);
  }
  clearTimeout(timer);
  closeMessage(lateness);
  await refresh();
  state.pending.delete(key);
  redraw();
}

export function fix({ key, repository, id, kind }, confirmed = false) {
  state.problems.delete(key);
  state.unlocking.delete(key);
  const send = () => post("fix", { repository: repository.id, id, kind, confirmed });
  return act(key, send, ({ type, text }) => {
    if (type === "NO_SUCH_NOTICE") return tell(say("page.already_closed"), "quiet");
    if (type === "BEING_FIXED") return tell(text, "quiet");
    if (type === "NOTICE_CHANGED") return tell(text, "bad");
    state.problems.set(key, text);
    return speak(text);
  });
}

export function dismiss(notices) {
  state.toDismiss = null;
  const requests = () =>
    [...Map.groupBy(notices, (notice) => notice.repository.id)].map(([repository, its]) =>
      post("dismiss", { repository, ids: its.map(({ id }) => id) }),
    );
  return act(`dismiss ${notices[0].key}`, () => Promise.all(requests()));
}

export function undo(repository, { id }) {
  return act(id, () => post("undo", { repository: repository.id, id }));
}

export function dismissCrash(repository, { id }) {
  return act(id, () => post("dismiss_crash", { repository: repository.id, id }));
}

export async function loadWholeError({ key, repository, id, time }) {
  try {
    const { error } = await get("error", { repository: repository.id, id });
    state.wholeErrors.set(key, { time, error });
    redraw();
  } catch (refusal) {
    tell(refusal.text, "bad");
  }
}

/** Open or close a run's timeline or its log. */
export function toggle(opened, { id }) {
  if (!opened.delete(id)) opened.set(id, {});
  redraw();
  refresh();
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
