// The whole page, as a function of the state.

import { foldNotices } from "./actions.js";
import { h, icon } from "./dom.js";
import { refresh } from "./loading.js";
import { dock } from "./notices.js";
import { button, commandToCopy } from "./parts.js";
import { FILTERS, isNarrowed, linkTo, listingOfPlace, place, search } from "./place.js";
import { repositorySection } from "./runs.js";
import { chosenRepository, noticesOf, redraw, shownRepositories, state } from "./state.js";
import { summary } from "./summary.js";
import { label, plain, prose, say } from "./words.js";

const TYPING_PAUSE = 200; // milliseconds

let typing;

export function page() {
  const notices = noticesOf(shownRepositories());
  const repositories = state.repositories ?? [];
  return [
    notices.length > 0 && button("plain.skip", say("page.skip"), skipToNotices),
    banner(),
    h("div.columns", {}, repositories.length > 1 && navigation(repositories), content()),
    dock(notices),
  ].filter(Boolean);
}

function skipToNotices() {
  foldNotices(false);
  document.getElementById("fold").focus();
}

function banner() {
  const { trouble } = state;
  return h(
    "header.banner",
    {},
    h(
      "div.bar",
      {},
      h("h1", {}, h("img", { src: "icon.svg", alt: "" }), "Detour"),
      h(
        "p.connection",
        { "data-tone": trouble ? "warn" : "good" },
        label(trouble ? say("page.offline") : say("page.live")),
      ),
      languageSwitch(),
    ),
    h(
      "div.trouble",
      { role: "status", "data-tone": "warn" },
      trouble && h("p", {}, prose(trouble.given ?? withRetry(trouble.text))),
    ),
  );
}

function withRetry(text) {
  const retry = say("page.retrying");
  return Object.fromEntries(
    Object.keys(text).map((lang) => [lang, `${text[lang]} ${retry[lang]}`]),
  );
}

/** Each language is named in itself. */
function languageSwitch() {
  const names = Object.entries(say("page.language_name"));
  const choices = [...names, ["bilingual", names.map(([, name]) => name).join(" + ")]];
  const onchange = ({ target }) => {
    state.language = target.value;
    localStorage.setItem("language", target.value);
    redraw();
  };
  return h(
    "span.language",
    {},
    h(
      "select",
      { id: "language", "aria-label": plain(say("page.language")), onchange },
      choices.map(([value, name]) => h("option", { value }, name)),
    ),
    icon("chevron"),
  );
}

function navigation(repositories) {
  const chosen = chosenRepository();
  const link = (key, isCurrent, ...children) =>
    h(
      "li",
      { key },
      h("a", { href: linkTo({ repository: key }), "aria-current": isCurrent }, children),
    );
  return h(
    "nav",
    { "aria-label": plain(say("page.repositories")) },
    h(
      "ul",
      {},
      link("all", !chosen, h("span.name", {}, prose(say("page.all_repositories")))),
      repositories.map((each) =>
        link(each.id, each === chosen, h("span.name", {}, each.label), signs(each)),
      ),
    ),
  );
}

function signs({ is_running: isRunning, crashes, notices }) {
  const sign = (selector, tone, text, content) =>
    h(selector, { role: "img", "aria-label": plain(text), "data-tone": tone }, content);
  const count = notices.length;
  return [
    isRunning && sign("span.sign", "busy", say("page.state.running"), icon("spin")),
    crashes.length > 0 && sign("span.sign", "warn", say("page.state.interrupted"), icon("pause")),
    count > 0 && sign("span.count", "quiet", say("page.notice_count", { count }), `${count}`),
  ];
}

function content() {
  const isUnused = ({ runs, notices }) => !runs.length && !notices.length;
  const isEmpty = !isNarrowed() && state.repositories?.every(isUnused);
  const isWeek = place().view === "week";
  const parts = () => (isEmpty ? welcome() : [tools(isWeek), isWeek ? summary() : sections()]);
  return h(
    "main",
    { tabindex: -1, "aria-busy": state.listing !== listingOfPlace() },
    state.repositories && parts(),
  );
}

function sections() {
  const shown = shownRepositories();
  if (shown.length === 1) return repositorySection(shown[0], true);
  const matching = shown.filter(({ runs }) => runs.length || !isNarrowed());
  if (!matching.length) return h("p.no-runs", {}, prose(say("page.no_match")));
  return matching.map((each) => repositorySection(each, false));
}

function tools(isWeek) {
  const choice = (text, isCurrent, changes) =>
    h("a", { href: linkTo(changes), "aria-current": isCurrent }, label(text));
  const group = (selector, name, choices) =>
    h(selector, { role: "group", "aria-label": plain(name) }, choices);
  const filters = FILTERS.map((show) =>
    choice(say(`page.show.${show || "all"}`), show === place().show, { show }),
  );
  return h(
    "div.tools",
    {},
    group("div.views", say("page.views"), [
      choice(say("page.runs"), !isWeek, { view: "" }),
      choice(say("page.week"), isWeek, { view: "week" }),
    ]),
    !isWeek && [searchBox(), group("div.filters", say("page.filters"), filters)],
  );
}

function searchBox() {
  const oninput = ({ target }) => {
    search(target.value);
    redraw();
    clearTimeout(typing);
    typing = setTimeout(refresh, TYPING_PAUSE);
  };
  const name = plain(say("page.search"));
  const attributes = { id: "search", type: "search", maxlength: 200, spellcheck: "false", oninput };
  return h("input.search", { ...attributes, "aria-label": name, placeholder: name });
}

function welcome() {
  return h(
    "section.welcome",
    {},
    h("span.mark", { "data-tone": "accent" }, icon("detour")),
    h("h2", {}, prose(say("page.empty_title"))),
    h("p", {}, prose(say("page.empty_body"))),
    commandToCopy("detour run -- pytest"),
  );
}
