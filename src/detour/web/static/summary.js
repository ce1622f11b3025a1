// The last seven days, in counts.

import { h, shape } from "./dom.js";
import { commandToCopy, scroller } from "./parts.js";
import { linkTo, place } from "./place.js";
import { chosenRepository, state } from "./state.js";
import { label, prose, say, weekday } from "./words.js";

const HEIGHT = 96; // of the chart, in pixels
const FIX_COUNTS = ["repaired", "rolled_back", "undone", "handed_off"];
const COUNTS = ["watched", ...FIX_COUNTS];
// Each count that has a bar, with its tone, left edge and width. Two stand in front of the first.
const BARS = {
  watched: ["quiet", "14%", "72%"],
  repaired: ["accent", "22%", "26%"],
  handed_off: ["warn", "52%", "26%"],
};

export function summary() {
  const found = state.summary?.chosen === place().repository ? state.summary : {};
  if (!found.days) return h("p.no-runs", {}, prose(found.problem ?? say("page.loading")));
  const chosen = chosenRepository();
  const isOfSeveral = !chosen && state.repositories.length > 1;
  const source = ({ label: name }) => isOfSeveral && h("strong", { translate: "no" }, name);
  return [
    part("days", chosen ? say("page.week_of", { name: chosen.label }) : say("page.by_day"), [
      tableOfDays(found),
      h("p.meta", {}, prose(say("page.counts_explained"))),
    ]),
    isOfSeveral && part("repositories", say("page.by_repository"), tableOfRepositories(found)),
    part("by-detour", say("page.by_detour"), found.detours.length > 0 && tableOfDetours(found)),
    part(
      "flaky",
      say("page.flaky"),
      list(found.flaky, found.flaky_left_out, say("page.flaky_explained"), (each) =>
        finding(source(each), each.test, each.count),
      ),
    ),
    part(
      "recurring",
      say("page.recurring"),
      list(found.recurring, found.recurring_left_out, say("page.recurring_explained"), (each) => [
        finding(source(each), each.command, each.count),
        each.cause && scroller("pre.output", say("page.cause"), each.cause),
        commandToCopy(each.to_copy),
      ]),
    ),
  ];
}

function part(name, title, content) {
  const body = content || h("p.no-runs", {}, prose(say("page.none")));
  return h(`section.part.${name}`, { key: name }, h("h2", {}, label(title)), body);
}

function table(name, head, rows) {
  const whole = h("table", {}, h("thead", {}, head), h("tbody", {}, rows));
  return scroller("div.table", name, whole);
}

function headings(first, names) {
  return h(
    "tr",
    {},
    [first, ...names].map((name) => h("th", { scope: "col" }, label(name))),
  );
}

function row(name, numbers, selector = "tr") {
  const cells = numbers.map((n) => h(n ? "td" : "td.zero", {}, n.toLocaleString()));
  return h(selector, {}, h("th", { scope: "row" }, name), cells);
}

const nameOf = (count) => say(`page.count.${count}`);

/** The chart stands on the columns of its own table, which is also its key. */
function tableOfDays({ days, total }) {
  const most = Math.max(1, ...days.flatMap((day) => Object.keys(BARS).map((name) => day[name])));
  const columns = days.map((day) => h("td", {}, bars(day, most)));
  const chart = h("tr.chart", { "aria-hidden": "true" }, h("td"), columns, h("td"));
  const names = [...days.map(({ start }) => weekday(start)), say("page.total")];
  const rows = COUNTS.map((count) => {
    const key = h("span.key", { "data-tone": BARS[count]?.[0] });
    const numbers = [...days, total].map((each) => each[count]);
    return row([key, label(nameOf(count))], numbers);
  });
  return table(say("page.by_day"), [chart, headings(say("page.day"), names)], rows);
}

function bars(day, most) {
  const drawn = Object.entries(BARS).map(([count, [tone, x, width]]) => {
    const height = day[count] && Math.max(2, Math.round((day[count] / most) * HEIGHT));
    return shape("rect", { x, width, y: HEIGHT - height, height, rx: 2, "data-tone": tone });
  });
  return shape("svg", { width: "100%", height: HEIGHT }, ...drawn);
}

function tableOfRepositories({ repositories, total }) {
  const numbers = (each) => COUNTS.map((count) => each[count]);
  const rows = repositories.map((each) =>
    row(h("a", { href: linkTo({ repository: each.id }) }, each.label), numbers(each)),
  );
  return table(say("page.by_repository"), headings(say("page.repository"), COUNTS.map(nameOf)), [
    rows,
    row(label(say("page.total")), numbers(total), "tr.total"),
  ]);
}

function tableOfDetours({ detours }) {
  const rows = detours.map((each) =>
    row(
      each.detour ?? label(say("page.no_detour")),
      FIX_COUNTS.map((count) => each[count]),
    ),
  );
  return table(say("page.by_detour"), headings(say("page.detour"), FIX_COUNTS.map(nameOf)), rows);
}

function list(items, leftOut, explanation, view) {
  if (!items.length) return null;
  return [
    h("p.meta", {}, prose(explanation)),
    h("ol.findings", {}, ...items.map((each) => h("li", {}, view(each)))),
    leftOut > 0 && h("p.meta", {}, prose(say("page.left_out", { count: leftOut }))),
  ];
}

function finding(source, what, count) {
  const times = h("span.tag", {}, label(say("page.repeats", { count })));
  return h("p.finding", {}, source, h("code", { translate: "no" }, what), times);
}
