// Keep the state current: one small poll, and details only of what is open.

import { get } from "./api.js";
import { h } from "./dom.js";
import { allNotices, redraw, state } from "./state.js";
import { prose, say } from "./words.js";

let tag = null;
let latest = Promise.resolve();

/** Polls take turns, so that an old answer never replaces a newer one. */
export function refresh() {
  latest = latest.then(poll, poll);
  return latest;
}

async function poll() {
  let hasChanged = Boolean(state.trouble);
  try {
    const overview = await get("overview", { chosen: location.hash.slice(1) }, tag);
    state.trouble = null;
    if (overview) accept(overview);
    hasChanged = (await loadDetails()) || Boolean(overview) || hasChanged;
  } catch (refusal) {
    state.trouble = refusal;
    hasChanged = true;
  }
  if (hasChanged) redraw();
}

function accept(overview) {
  const known = state.repositories && new Set(allNotices().map(({ key }) => key));
  ({ tag, repositories: state.repositories } = overview);
  const notices = allNotices();
  const open = new Set(notices.map(({ key }) => key));
  for (const remembered of [state.problems, state.unlocking, state.wholeErrors]) {
    for (const key of remembered.keys()) if (!open.has(key)) remembered.delete(key);
  }
  const fresh = known ? notices.filter(({ key }) => !known.has(key)) : [];
  if (fresh.length) {
    const [{ repository, explanation }] = fresh;
    speak(say("page.new_notices", { count: fresh.length, name: repository.name, explanation }));
  }
}

/** For a screen reader, without moving the focus. */
export function speak(text) {
  document.getElementById("spoken").replaceChildren(h("p", {}, prose(text)));
}

async function loadDetails() {
  const loads = state.repositories.flatMap((repository) =>
    repository.runs.flatMap((run) => {
      const isLive = run.status === "running";
      return [
        load(state.timelines, "timeline", repository, run, false),
        state.timelines.has(run.id) && load(state.logs, "log", repository, run, isLive),
      ];
    }),
  );
  return (await Promise.all(loads)).some(Boolean);
}

/** Whether `opened` has something new for this run. */
async function load(opened, name, repository, { id, revision }, growsUnseen) {
  const held = opened.get(id);
  if (!held || (held.revision === revision && !growsUnseen)) return false;
  let answer;
  try {
    answer = await get(name, { repository: repository.id, id }, held.tag);
  } catch (refusal) {
    if (!refusal.given) throw refusal;
    answer = { problem: refusal.text };
  }
  if (opened.has(id)) opened.set(id, { ...(answer ?? held), revision });
  return Boolean(answer);
}
