// A text is an object of one string per language. "bilingual" shows each of them.

import { h } from "./dom.js";
import { state } from "./state.js";

const CODE = /(?<![\w=$])`([^`\s](?:[^`\n]*[^`\s])?)`(?![\w$])/;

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

/** A line whose backticks do not all pair off between words holds the user's own, and keeps them. */
function withCode(words) {
  return words.split(/(?<=\n)/).map((line) => {
    const parts = line.split(CODE);
    if (parts.some((part) => part.includes("`"))) return line;
    return parts.map((part, at) => (at % 2 ? h("code", {}, part) : part));
  });
}

const formats = new Map();
const DAY = 86400;

/** A text from one of the browser's formatters. One is slow to make, and a drawing needs hundreds. */
function formatted(Format, options, ...values) {
  const versions = shownLanguages().map((language) => {
    const key = `${Format.name} ${language} ${JSON.stringify(options)}`;
    if (!formats.has(key)) formats.set(key, new Format(language, options));
    return [language, formats.get(key).format(...values)];
  });
  return Object.fromEntries(versions);
}

/** The start of the reader's day, or of one so many days before it. */
export function midnight(moment, back = 0) {
  const date = new Date(moment);
  return new Date(date.getFullYear(), date.getMonth(), date.getDate() - back);
}

export function ago(time) {
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  if (Number.isNaN(seconds)) return h("time");
  const units = Object.entries({ day: DAY, hour: 3600, minute: 60 });
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["second", Infinity];
  // "Yesterday" is a date, not a span of 24 hours.
  const days = Math.round((midnight(Date.now()) - midnight(time)) / 1000 / DAY);
  const count = unit === "day" ? days : Math.floor(seconds / size);
  const style = { numeric: "auto", style: "short" };
  const words = formatted(Intl.RelativeTimeFormat, style, -count, unit);
  return h("time", { datetime: time }, label(words));
}

export function exactly(time) {
  if (Number.isNaN(Date.parse(time))) return h("time");
  const style = { dateStyle: "medium", timeStyle: "medium" };
  const words = formatted(Intl.DateTimeFormat, style, Date.parse(time));
  return h("time.exact", { datetime: time }, label(words));
}

export function weekday(time) {
  return formatted(Intl.DateTimeFormat, { weekday: "short" }, Date.parse(time));
}

export function duration(seconds) {
  if (seconds === null || seconds < 0) return null;
  const units = Object.entries({ hour: 3600, minute: 60, second: 1 });
  const [unit, size] = units.find(([, length]) => seconds >= length) ?? ["millisecond", 0.001];
  const style = { style: "unit", unit, unitDisplay: "narrow", maximumFractionDigits: 1 };
  return label(formatted(Intl.NumberFormat, style, seconds / size));
}
