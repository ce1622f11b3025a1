// A repository's section: its crash reports, and its runs with their timelines.

import { dismissCrash, toggle, undo } from "./actions.js";
import { h, icon } from "./dom.js";
import { button, commandToCopy, scroller } from "./parts.js";
import { state } from "./state.js";
import { ago, duration, label, prose, say } from "./words.js";

const LOOKS = [
  ["good", "check", ["PASSED"]],
  ["accent", "detour", ["REPAIRED", "FIX_APPLIED", "verified"]],
  ["busy", "spin", ["running", "applying"]],
  ["bad", "cross", ["FAILED", "LIMIT_REACHED", "limit-reached"]],
  ["warn", "alert", ["NEEDS_CONFIRMATION", "needs-confirmation", "stopped-short"]],
  ["warn", "pause", ["interrupted"]],
  ["quiet", "undo", ["undone", "rolled-back"]],
];

function look(status) {
  return LOOKS.find(([, , statuses]) => statuses.includes(status)) ?? ["quiet", "dash"];
}

function mark(status) {
  const [tone, picture] = look(status);
  return h("span.mark", { "data-tone": tone }, icon(picture));
}

function standing(status) {
  return h("span.standing", { "data-tone": look(status)[0] }, label(say(`page.state.${status}`)));
}

export function repositorySection(repository, isAlone) {
  const { id, name, path, runs, crashes } = repository;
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
      ? h("ol.runs", {}, ...runs.map((run) => runRow(repository, run)))
      : h("p.no-runs", {}, prose(say("page.no_runs"))),
    repository.has_more && !isAlone && h("a.more", { href: `#${id}` }, label(say("page.all_runs"))),
  );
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
  const timeline = state.timelines.get(run.id);
  const onclick = () => toggle(state.timelines, run);
  return h(
    "li.run",
    { key: run.id },
    h(
      "button.run-line",
      { type: "button", "aria-expanded": `${Boolean(timeline)}`, onclick },
      mark(run.status),
      h(
        "span.what",
        { translate: "no" },
        h("code", { title: run.command }, run.command || run.id),
        run.detours.map((detour) => h("span.tag", { "data-tone": "accent" }, detour)),
      ),
      standing(run.status),
      h("span.took", {}, duration(run.started_at, run.ended_at)),
      ago(run.started_at),
      icon("chevron"),
    ),
    timeline && runDetails(repository, run, timeline),
  );
}

function runDetails(repository, run, { units, problem }) {
  if (!units) return h("div.details", {}, h("p.meta", {}, prose(problem ?? say("page.loading"))));
  const count = units.flatMap((unit) => unit.fixes).filter((fix) => fix.can_undo).length;
  const log = state.logs.get(run.id);
  const undoing = { key: "undo", picture: "undo", isOff: state.pending.has(run.id) };
  return h(
    "div.details",
    {},
    h("ol.timeline", {}, ...units.map((unit) => unitEntries(unit, run))),
    h(
      "div.buttons",
      {},
      count > 0 &&
        run.status !== "running" &&
        button("plain", say("page.undo", { count }), () => undo(repository, run), undoing),
      button("quiet", say("page.log"), () => toggle(state.logs, run), {
        picture: "chevron",
        "aria-expanded": `${Boolean(log)}`,
      }),
      h("code.run-id", { translate: "no" }, run.id),
    ),
    log && logView(log),
  );
}

function unitEntries(unit, run) {
  const isNamed = unit.type !== "command";
  const step = entry(
    unit.status,
    [isNamed && h("strong", {}, unit.id), unit.command && h("code", {}, unit.command)],
    unit.summary.en && h("p.meta", {}, prose(unit.summary)),
  );
  const fixes = unit.fixes.map((fix) => {
    const cut = { count: fix.lines_left_out, run: run.id };
    return entry(
      fix.outcome,
      h("strong", {}, fix.detour),
      h("p.summary", {}, prose(fix.summary)),
      h("p.meta", {}, prose(fix.detail)),
      fix.diff.length > 0 && diffView(fix.diff),
      cut.count > 0 && h("p.meta", {}, prose(say("page.diff_cut", cut))),
    );
  });
  return h("li", {}, step, fixes.length > 0 && h("ol.detours", {}, ...fixes.map(listed)));
}

function listed(content) {
  return h("li", {}, content);
}

function entry(status, title, ...body) {
  const head = h(
    "div.entry-head",
    {},
    h("span.title", { translate: "no" }, title),
    standing(status),
  );
  return h("div.entry", {}, mark(status), h("div.entry-body", {}, head, body));
}

/** Only a hunk's counts tell a file's header from a changed line that starts with "--" or "++". */
function diffView(lines) {
  const rows = [];
  let [left, former] = [0, ""];
  for (const line of lines) {
    const hunk = left <= 0 && /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/.exec(line);
    if (hunk) {
      left = Number(hunk[1] ?? 1) + Number(hunk[2] ?? 1);
      rows.push(h("span.hunk", {}, line));
    } else if (left > 0) {
      left -= { " ": 2, "+": 1, "-": 1 }[line[0]] ?? 0;
      rows.push(h({ "+": "ins", "-": "del" }[line[0]] ?? "span", {}, line));
    } else if (line.startsWith("--- ")) {
      former = line;
    } else if (line.startsWith("+++ ")) {
      const name = line.endsWith(" /dev/null") ? former : line;
      rows.push(h("span.file", {}, name.replace(/^... (?:[ab]\/)?/, "")));
    } else if (!/^(?:diff --git|index) /.test(line)) {
      rows.push(h("span.hunk", {}, line));
    }
  }
  return scroller("pre.diff", say("page.diff"), h("code", {}, rows));
}

function logView({ text, problem, is_cut: isCut, path }) {
  if (!text) {
    const why = problem ?? (text === "" ? say("page.log_empty") : say("page.loading"));
    return h("p.meta", {}, prose(why));
  }
  return [
    scroller("pre.output.log", say("page.log"), h("samp", {}, text)),
    isCut && h("p.meta", {}, prose(say("page.log_cut", { path }))),
  ];
}
