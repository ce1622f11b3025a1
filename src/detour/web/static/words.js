// A text is an object of one string per language. "bilingual" shows each of them.

import { h } from "./dom.js";
import { state } from "./state.js";

export function shownLanguages() {
  return state.language === "bilingual" ? Object.keys(state.catalogs) : [state.language];
}

/** The text of a key in text/en/page.py. A value is a string, a number or another text. */
export function say(key, values = {}) {
  const versions = Object.entries(state.catalogs).map(([language, catalog]) => {
    const entry = catalog[key.replace("page.", "")] ?? key.split(".").pop();
    const template = Array.isArray(entry) ? entry[values.count === 1 ? 0 : 1] : entry;
    const spell = (_, name) => values[name]?.[language] ?? values[name];
    return [language, template.replace(/\{(\w+)\}/g, spell)];
  });
  return Object.fromEntries(versions);
}

function versionsOf(text) {
  const versions = shownLanguages().map((language) => [language, text[language]]);
  return versions.filter(([, words], at) => words && (!at || words !== versions[0][1]));
}

/** For an attribute. */
export function plain(text) {
  return versionsOf(text)
    .map(([, words]) => words)
    .join(" / ");
}

/** A few words: the languages stand side by side. */
export function label(text) {
  const spans = versionsOf(text).map(([lang, words]) => h("span", { lang }, withCode(words)));
  return h("span.label", {}, spans.flatMap((span) => [" ", span]).slice(1));
}

/** A sentence: the languages stand one above the other. */
export function prose(text) {
  return versionsOf(text).map(([lang, words]) => h("span.prose", { lang }, withCode(words)));
}

function withCode(words) {
  return words.split(/`([^`\n]+)`/).map((part, at) => (at % 2 ? h("code", {}, part) : part));
}

const formats = new Map();

/** A formatter is slow to make, and a drawing needs hundreds. */
function format(name, make) {
  const [language] = shownLanguages();
  const key = `${name} ${language}`;
  if (!formats.has(key)) formats.set(key, make(language));
  return formats.get(key);
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (Number.isNaN(seconds)) return h("time");
  const units = Object.entries({ day: 86400, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["second", Infinity];
  const style = { numeric: "auto", style: "short" };
  const relative = format("ago", (language) => new Intl.RelativeTimeFormat(language, style));
  const full = { dateStyle: "medium", timeStyle: "medium" };
  const exact = format("time", (language) => new Intl.DateTimeFormat(language, full));
  const words = relative.format(-Math.floor(seconds / size), unit);
  return h("time", { datetime: time, title: exact.format(Date.parse(time)) }, words);
}

export function duration(start, end) {
  const seconds = (Date.parse(end) - Date.parse(start)) / 1000;
  if (!(seconds >= 0)) return "";
  const units = Object.entries({ hour: 3600, minute: 60, second: 1 });
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["millisecond", 0.001];
  const style = { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits: 1 };
  return format(unit, (language) => new Intl.NumberFormat(language, style)).format(seconds / size);
}
