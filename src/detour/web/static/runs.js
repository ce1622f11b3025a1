// A repository's section: its crash reports, and a page of its runs.

import { dismissCrash, toggle, unfold } from "./actions.js";
import { h, icon } from "./dom.js";
import { button, commandToCopy, mark, scroller, standing } from "./parts.js";
import { isNarrowed, linkTo, place } from "./place.js";
import { runDetails } from "./timeline.js";
import { ago, duration, label, prose, say } from "./words.js";

const LEAST_FOLDED = 4; // passes in a row

export function repositorySection(repository, isAlone) {
  const { id, label: name, path, runs, crashes } = repository;
  const groups = isAlone && !place().query ? withPassesTogether(runs) : runs.map((run) => [run]);
  return h(
    "section.repository",
    { key: id },
    h(
      "header",
      {},
      h("h2", { translate: "no" }, name),
      h("span.path", { translate: "no" }, path),
      repository.is_gone && h("span.tag", { "data-tone": "bad" }, label(say("page.gone"))),
    ),
    !repository.is_gone && crashes.map((crash) => crashReport(repository, crash)),
    runs.length
      ? h("ol.runs", {}, ...groups.map((group) => rowsOf(repository, group)))
      : h("p.no-runs", {}, prose(isNarrowed() ? say("page.no_match") : say("page.no_runs"))),
    paging(repository, isAlone),
  );
}

function paging({ id, older, newer }, isAlone) {
  const link = (key, text, changes) => h("a.more", { key, href: linkTo(changes) }, label(text));
  if (!isAlone) return older && link("all", say("page.all_runs"), { repository: id });
  return h(
    "p.paging",
    {},
    newer !== null && link("newer", say("page.newer_runs"), { before: newer }),
    older && link("older", say("page.older_runs"), { before: older }),
  );
}

function withPassesTogether(runs) {
  const isRoutine = (run) => run?.status === "PASSED" && !run.detours.length;
  const groups = [];
  for (const run of runs) {
    if (isRoutine(run) && isRoutine(groups.at(-1)?.[0])) groups.at(-1).push(run);
    else groups.push([run]);
  }
  return groups;
}

/** Folded or not, a run that is open stays in view. */
function rowsOf(repository, runs) {
  if (runs.length < LEAST_FOLDED) return runs.map((run) => runRow(repository, run));
  const { open, unfolded } = place();
  const isUnfolded = runs.some(({ id }) => unfolded.includes(id));
  const commands = [...new Set(runs.map(({ command }) => command))].join(" · ");
  const onclick = () => unfold(runs, !isUnfolded);
  const line = h(
    "button.run-line",
    { type: "button", "aria-expanded": `${isUnfolded}`, onclick },
    mark("PASSED"),
    h("span.what", {}, h("code", { translate: "no" }, commands)),
    h("span.standing", {}, label(say("page.passes", { count: runs.length }))),
    h("span.took"),
    ago(runs[0].started_at),
    icon("chevron"),
  );
  const shown = runs.filter(({ id }) => isUnfolded || open.includes(id));
  return [
    h("li.passes", { key: `passes-${runs.at(-1).id}` }, line),
    shown.map((run) => runRow(repository, run)),
  ];
}

function crashReport(repository, crash) {
  const detours = crash.half_applied.join(", ");
  return h(
    "article.crash",
    { key: `crash-${crash.id}` },
    h(
      "header",
      {},
      h("h3", {}, prose(say("page.crash_title", { unit: crash.unit }))),
      h("span.meta", {}, crash.pid && `PID ${crash.pid} · `, ago(crash.started_at)),
      button("quiet", say("page.dismiss"), () => dismissCrash(repository, crash)),
    ),
    h("p", {}, prose(say("page.crash_cause", { cause: crash.cause }))),
    detours && h("p", {}, prose(say("page.crash_half", { detours }))),
    crash.last_output && scroller("pre.output", say("page.last_output"), crash.last_output),
    h("p", {}, prose(crash.resume ? say("page.crash_resume") : say("page.crash_restart"))),
    crash.resume && commandToCopy(crash.resume),
  );
}

function runRow(repository, run) {
  const isOpen = place().open.includes(run.id);
  const onclick = () => toggle("open", run);
  return h(
    "li.run",
    { key: run.id },
    h(
      "button.run-line",
      { type: "button", "aria-expanded": `${isOpen}`, onclick },
      mark(run.status),
      h(
        "span.what",
        { translate: "no" },
        run.folder && h("span.folder", {}, `${run.folder}/`),
        h("code", {}, run.command || run.id),
        run.detours.map((detour) => h("span.tag", { "data-tone": "accent" }, detour)),
      ),
      standing(run.status),
      h("span.took", {}, duration(run.seconds)),
      ago(run.started_at),
      icon("chevron"),
    ),
    isOpen && runDetails(repository, run),
  );
}
