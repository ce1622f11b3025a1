// Keep the state current: one small poll, and details only of what is open.

import { get, PATIENCE, post } from "./api.js";
import { h } from "./dom.js";
import { listingOfPlace, place } from "./place.js";
import { noticesOf, redraw, shownRepositories, state } from "./state.js";
import { midnight, prose, say } from "./words.js";

const MOST_LOOKED_AT = 10; // notices, without a click
const PATIENCE_WITH_ALL_RUNS = 60000; // the first search, and the first summary, read every journal

let tag = null;
let latest = Promise.resolve();
let latestSummary = Promise.resolve();
let isLooking = false;

/** Polls take turns, so that an old answer never replaces a newer one. */
export function refresh() {
  latest = latest.then(poll, poll);
  return latest;
}

/** Also waits for the summary, which no poll does. */
export async function refreshAll() {
  await refresh();
  await latestSummary;
}

async function poll() {
  let hasChanged = Boolean(state.trouble);
  try {
    const { repository: chosen, query, show, before, open } = place();
    const listing = listingOfPlace();
    const isAnother = listing !== state.listing;
    const patience = isAnother && (query || show) ? PATIENCE_WITH_ALL_RUNS : PATIENCE;
    const overview = await get("overview", { chosen, query, show, before, open }, tag, patience);
    Object.assign(state, { trouble: null, listing });
    if (overview) accept(overview);
    hasChanged = (await loadDetails()) || Boolean(overview) || isAnother || hasChanged;
    latestSummary = latestSummary.then(loadSummary);
    lookAtGitFixes();
  } catch (refusal) {
    state.trouble = refusal;
    hasChanged = true;
  }
  if (hasChanged) redraw();
}

function accept(overview) {
  const known = state.repositories && new Set(noticesOf(state.repositories).map(({ key }) => key));
  ({ tag, repositories: state.repositories } = overview);
  const notices = noticesOf(state.repositories);
  const open = new Set(notices.map(({ version }) => version));
  for (const remembered of [state.problems, state.looks, state.shownChanges, state.unlocking]) {
    for (const version of remembered.keys()) if (!open.has(version)) remembered.delete(version);
  }
  const fresh = known ? notices.filter(({ key }) => !known.has(key)) : [];
  if (fresh.length) {
    const [{ repository, explanation }] = fresh;
    speak(say("page.new_notices", { count: fresh.length, name: repository.label, explanation }));
  }
}

/** For a screen reader, without moving the focus. */
export function speak(text) {
  document.getElementById("spoken").replaceChildren(h("p", {}, prose(text)));
}

async function loadDetails() {
  const { open, logs } = place();
  for (const [held, wanted] of [
    [state.timelines, open],
    [state.logs, logs],
  ]) {
    for (const id of held.keys()) if (!wanted.includes(id)) held.delete(id);
  }
  const loads = state.repositories.flatMap((repository) =>
    repository.runs
      .filter(({ id }) => open.includes(id))
      .flatMap((run) => [
        load(state.timelines, "timeline", repository, run, false),
        logs.includes(run.id) && load(state.logs, "log", repository, run, run.status === "running"),
      ]),
  );
  return (await Promise.all(loads)).some(Boolean);
}

/** Whether `loaded` has something new for this run. */
async function load(loaded, name, repository, { id, revision }, growsUnseen) {
  const held = loaded.get(id);
  if (held?.revision === revision && !growsUnseen) return false;
  let answer;
  try {
    answer = await get(name, { repository: repository.id, id }, held?.tag);
  } catch (refusal) {
    if (!refusal.given) throw refusal;
    answer = { problem: refusal.text };
  }
  loaded.set(id, { ...(answer ?? held), revision });
  return Boolean(answer);
}

async function loadSummary() {
  const { view, repository: chosen } = place();
  if (view !== "week") return;
  const days = [6, 5, 4, 3, 2, 1, 0].map((back) => midnight(Date.now(), back).toISOString());
  const asked = `${chosen} ${days} ${shownRepositories().map(({ revision }) => revision)}`;
  if (state.summary?.asked === asked) return;
  try {
    const counts = await get("summary", { chosen, days }, null, PATIENCE_WITH_ALL_RUNS);
    state.summary = { ...counts, asked, chosen };
  } catch (refusal) {
    state.summary = { problem: refusal.text, asked: refusal.given && asked, chosen };
  }
  redraw();
}

export async function look({ version, repository, id }) {
  const { revision } = repository;
  try {
    state.looks.set(version, {
      ...(await post("look", { repository: repository.id, id })),
      revision,
    });
  } catch (refusal) {
    state.looks.set(version, { revision });
    throw refusal;
  }
}

/** The reader may have been in a terminal, where git changes things without a run. */
export function doubtLooks() {
  for (const each of state.looks.values()) each.revision = null;
}

/** Never beside a live run, which might take the git that looks for the owner of a lock. */
async function lookAtGitFixes() {
  if (isLooking || document.hidden || place().folded) return;
  isLooking = true;
  const notices = noticesOf(shownRepositories()).filter((notice) => notice.looks_by_itself);
  const due = notices.slice(0, MOST_LOOKED_AT).filter(({ version, repository }) => {
    return !repository.is_running && state.looks.get(version)?.revision !== repository.revision;
  });
  for (const notice of due) {
    // If it fails, the notice keeps what its run found, and a click gives the reason.
    if (!state.pending.has(notice.key)) await look(notice).then(redraw, redraw);
  }
  isLooking = false;
}
