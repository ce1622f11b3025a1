// All that the page knows. Whoever changes it calls `redraw`.

export const state = {
  language: "en",
  catalogs: null,
  repositories: null,
  trouble: null, // the Refusal that the last poll met
  messages: [], // {text, tone}
  timelines: new Map(), // of the runs that are open
  logs: new Map(), // that are open
  wholeErrors: new Map(),
  problems: new Map(), // why a notice's last fix failed
  pending: new Set(), // notices and runs with a request under way
  unlocking: new Map(), // a lock's notice, to whether its box is ticked
  toDismiss: null, // the notices that "Dismiss all" is asking about
  copied: null,
  isFolded: false,
};

export const changes = new EventTarget();

export function redraw() {
  changes.dispatchEvent(new Event("change"));
}

/** Only a repository that is listed can be the chosen one. */
export function chosenRepository() {
  return state.repositories?.find(({ id }) => `#${id}` === location.hash);
}

/** Newest first. A key holds the kind, so that nothing agreed to passes to another failure. */
export function allNotices() {
  const notices = (state.repositories ?? []).flatMap((repository) =>
    repository.notices.map((notice) => {
      return { ...notice, repository, key: `${repository.id}-${notice.id}-${notice.kind}` };
    }),
  );
  return notices.sort((a, b) => b.time.localeCompare(a.time));
}
