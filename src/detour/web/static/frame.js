// The whole page, as a function of the state.

import { h, icon } from "./dom.js";
import { dock } from "./notices.js";
import { button, commandToCopy } from "./parts.js";
import { repositorySection } from "./runs.js";
import { allNotices, chosenRepository, redraw, state } from "./state.js";
import { label, plain, prose, say } from "./words.js";

export function page() {
  const notices = allNotices();
  const repositories = state.repositories ?? [];
  return [
    notices.length > 0 && button("plain.skip", say("page.skip"), skipToNotices),
    banner(),
    h("div.columns", {}, repositories.length > 1 && navigation(repositories), content()),
    dock(notices),
  ].filter(Boolean);
}

function skipToNotices() {
  state.isFolded = false;
  redraw();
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
      { "aria-label": plain(say("page.language")), onchange },
      choices.map(([value, name]) =>
        h("option", { value, selected: value === state.language }, name),
      ),
    ),
    icon("chevron"),
  );
}

function navigation(repositories) {
  const chosen = chosenRepository();
  const link = (key, isCurrent, title, ...children) =>
    h("li", { key }, h("a", { href: `#${key}`, title, "aria-current": isCurrent }, children));
  return h(
    "nav",
    { "aria-label": plain(say("page.repositories")) },
    h(
      "ul",
      {},
      link("all", !chosen, null, h("span.name", {}, prose(say("page.all_repositories")))),
      repositories.map((each) =>
        link(each.id, each === chosen, each.path, h("span.name", {}, each.name), signs(each)),
      ),
    ),
  );
}

function signs({ runs, crashes, notices }) {
  const sign = (selector, tone, text, content) =>
    h(selector, { role: "img", "aria-label": plain(text), "data-tone": tone }, content);
  const count = notices.length;
  return [
    runs.some(({ status }) => status === "running") &&
      sign("span.sign", "busy", say("page.state.running"), icon("spin")),
    crashes.length > 0 && sign("span.sign", "warn", say("page.state.interrupted"), icon("pause")),
    count > 0 && sign("span.count", "quiet", say("page.notice_count", { count }), `${count}`),
  ];
}

function content() {
  const chosen = chosenRepository();
  const shown = chosen ? [chosen] : state.repositories;
  const sections = shown?.map((each) => repositorySection(each, shown.length === 1));
  const isEmpty = state.repositories?.every(({ runs, notices }) => !runs.length && !notices.length);
  return h("main", { tabindex: -1 }, isEmpty ? welcome() : sections);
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
