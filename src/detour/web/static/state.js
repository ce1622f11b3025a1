// All that the page knows, besides its place. Whoever changes it calls `redraw`.

import { place } from "./place.js";

export const state = {
  language: "en",
  catalogs: null,
  repositories: null,
  listing: null, // the place's, when the repositories were fetched
  summary: null, // {asked, chosen, ...counts}
  trouble: null, // the Refusal that the last poll met
  messages: [], // {text, tone}
  timelines: new Map(), // of the runs that are open
  logs: new Map(), // that are open
  wholeError: null, // what the dialog shows: {notice, error, has_gap}
  // The next four go by a notice's `version`.
  problems: new Map(), // why its last fix failed
  looks: new Map(), // what its fix would do: {revision, reasons}, and any of the notice's fields
  shownChanges: new Map(), // once they have been opened, to whether they still are
  unlocking: new Map(), // to whether the box is ticked
  pending: new Set(), // notices and runs with a request under way
  toDismiss: null, // the notices that "Dismiss all" is asking about
  copied: null,
};

export const changes = new EventTarget();

export function redraw() {
  changes.dispatchEvent(new Event("change"));
}

/** Only a repository that is listed can be the chosen one. */
export function chosenRepository() {
  return state.repositories?.find(({ id }) => id === place().repository);
}

export function shownRepositories() {
  const chosen = chosenRepository();
  return chosen ? [chosen] : (state.repositories ?? []);
}

/**
 * Newest first. A command that fails again keeps its notice's `key` and gets another `version`, so
 * nothing that was agreed to or found out passes to the new failure.
 */
export function noticesOf(repositories) {
  const notices = (repositories ?? []).flatMap((repository) =>
    repository.notices.map((notice) => {
      const key = `${repository.id}-${notice.id}-${notice.kind}`;
      const version = `${key}-${notice.time}`;
      // What a look has just found replaces what the run found.
      return { ...notice, ...state.looks.get(version), repository, key, version };
    }),
  );
  return notices.sort((a, b) => b.time.localeCompare(a.time));
}
