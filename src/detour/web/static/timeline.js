// An open run: where and when it ran, its steps and fixes, and its log.

import { toggle, undo } from "./actions.js";
import { h } from "./dom.js";
import { button, commandToCopy, diffView, mark, scroller, standing } from "./parts.js";
import { place } from "./place.js";
import { state } from "./state.js";
import { exactly, prose, say } from "./words.js";

export function runDetails(repository, run) {
  const { units, problem, remaining, resume, ...facts } = state.timelines.get(run.id) ?? {};
  if (!units) return h("div.details", {}, h("p.meta", {}, prose(problem ?? say("page.loading"))));
  const count = units.flatMap((unit) => unit.fixes).filter((fix) => fix.can_undo).length;
  const hasLog = place().logs.includes(run.id);
  const undoing = { key: "undo", picture: "undo", isOff: state.pending.has(run.id) };
  const due = run.status === "running" ? "waiting" : "not-run";
  return h(
    "div.details",
    {},
    h("p.facts.meta", {}, h("code", { translate: "no" }, facts.folder), exactly(run.started_at)),
    facts.damage && h("p.meta", {}, prose(facts.damage)),
    h(
      "ol.timeline",
      {},
      units.map((unit) => unitEntries(unit, run)),
      remaining.map((id) => h("li", {}, entry(due, h("strong", {}, id)))),
    ),
    resume && [h("p", {}, prose(say("page.crash_resume"))), commandToCopy(resume)],
    h(
      "div.buttons",
      {},
      count > 0 &&
        run.status !== "running" &&
        button("plain", say("page.undo", { count }), () => undo(repository, run), undoing),
      button("quiet", say("page.log"), () => toggle("logs", run), {
        picture: "chevron",
        "aria-expanded": `${hasLog}`,
      }),
      h("code.run-id", { translate: "no" }, run.id),
    ),
    hasLog && logView(state.logs.get(run.id) ?? {}),
  );
}

function unitEntries(unit, run) {
  const isNamed = unit.type !== "command";
  const step = entry(
    unit.status,
    [isNamed && h("strong", {}, unit.id), unit.command && h("code", {}, unit.command)],
    unit.summary.en && h("p.meta", {}, prose(unit.summary)),
    unit.headline.en && h("p.headline", {}, prose(unit.headline)),
    unit.cause && scroller("pre.cause.output", say("page.cause"), unit.cause),
    unit.exit_code && h("p.exit.meta", {}, prose(say("page.exit_code", { code: unit.exit_code }))),
  );
  const fixes = unit.fixes.map((fix) => h("li", {}, fixEntry(fix, run)));
  return h("li", {}, step, fixes.length > 0 && h("ol.detours", {}, fixes));
}

function fixEntry(fix, run) {
  const cut = { count: fix.lines_left_out, run: run.id };
  return entry(
    fix.outcome,
    h("strong", {}, fix.detour),
    h("p.summary", {}, prose(fix.summary)),
    h("p.meta", {}, prose(fix.detail)),
    fix.restored.length > 0 &&
      h("p.restored", {}, prose(say("page.restored", { files: fix.restored.join(", ") }))),
    fix.left.length > 0 &&
      h("p.left", {}, prose(say("page.still_changed", { files: fix.left.join(", ") }))),
    fix.diff.length > 0 && diffView(fix.diff),
    cut.count > 0 && h("p.meta", {}, prose(say("page.diff_cut", cut))),
  );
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

function logView({ text, problem, is_cut: isCut, has_gap: hasGap, path }) {
  if (!text) {
    const why = problem ?? (text === "" ? say("page.log_empty") : say("page.loading"));
    return h("p.meta", {}, prose(why));
  }
  const note = hasGap ? say("page.log_gap", { path }) : isCut && say("page.log_cut", { path });
  return [
    scroller("pre.output.log", say("page.log"), h("samp", {}, text)),
    note && h("p.meta", {}, prose(note)),
  ];
}
