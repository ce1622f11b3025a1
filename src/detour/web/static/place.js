// Where the reader is. It is kept in the address alone, so a reload, Back and a restart keep it.

const WORDS = ["view", "query", "show", "before", "folded", "y"];
const LISTS = ["open", "logs", "unfolded"];
const AFRESH = { before: "", y: "", open: [], logs: [], unfolded: [] };

let [parsedHash, parsed] = [null, null];

/** `#REPOSITORY?show=failed&open=RUN,RUN&y=120` */
export function place() {
  if (parsedHash !== location.hash) {
    const [, repository, rest] = /^#?([^?]*)\??(.*)/.exec(location.hash);
    const fields = new URLSearchParams(rest);
    parsedHash = location.hash;
    parsed = { repository: repository || "all" };
    for (const name of WORDS) parsed[name] = fields.get(name) ?? "";
    for (const name of LISTS) parsed[name] = fields.get(name)?.split(",") ?? [];
    if (!FILTERS.includes(parsed.show)) parsed.show = "";
  }
  return parsed;
}

export const FILTERS = ["", "failed", "repaired", "undone"];

function address({ repository, ...fields }) {
  const given = Object.entries(fields).filter(([, value]) => `${value}`);
  return `#${repository}${given.length ? "?" : ""}${new URLSearchParams(given)}`;
}

/** For a link: another list of runs, from its top. */
export function linkTo(changes) {
  return address({ ...place(), ...AFRESH, ...changes });
}

/** A change that Back does not take back. */
export function amend(changes) {
  history.replaceState(null, "", address({ ...place(), ...changes }));
}

export function search(query) {
  amend({ ...AFRESH, query });
}

/** The same for places that list the same runs. */
export function listingOfPlace() {
  const { repository, query, show, before } = place();
  return address({ repository, query, show, before });
}

export function isNarrowed() {
  const { query, show, before } = place();
  return Boolean(query.trim() || show || before);
}
