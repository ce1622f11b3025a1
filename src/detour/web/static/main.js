// Start the page, draw it when the state changes, and poll.

import { browserKey, get, post } from "./api.js";
import { update } from "./dom.js";
import { page } from "./frame.js";
import { doubtLooks, refresh, refreshAll } from "./loading.js";
import { cancelQuestions, wholeError } from "./notices.js";
import { place } from "./place.js";
import { arrive, followScrolling } from "./scrolling.js";
import { changes, noticesOf, redraw, state } from "./state.js";
import { shownLanguages } from "./words.js";

const POLL = 1000;
const POLL_WHEN_HIDDEN = 10000;
const CLOCK = 30000; // how often "2 min. ago" is brought up to date

const dialog = document.getElementById("whole");

function draw() {
  const restoreFocus = holdFocus();
  const restoreScroll = holdScroll();
  update(document.getElementById("page"), page());
  restoreFocus();
  restoreScroll();
  fill("language", state.language);
  fill("search", place().query);
  update(dialog, dialog.open ? wholeError(state.wholeError) : []);
  const count = noticesOf(state.repositories).length;
  document.title = count ? `(${count}) Detour` : "Detour";
  document.documentElement.lang = shownLanguages()[0];
}

/** Once it has been used, a control no longer follows its attributes. */
function fill(id, value) {
  const control = document.getElementById(id);
  if (control && control.value !== value) control.value = value;
}

/** If what had the focus goes, the nearest thing gets it; never a button that acts. */
function holdFocus() {
  const focused = document.activeElement;
  const notice = focused.closest(".notice");
  const nearby = [
    focused,
    notice,
    notice?.nextElementSibling,
    notice?.previousElementSibling,
    focused.closest(".stack")?.querySelector(".fold"),
    focused.closest(".run")?.querySelector(".run-line"),
    document.querySelector("main"),
  ];
  return () => {
    if (document.activeElement === focused) return;
    nearby.find((element) => element?.isConnected)?.focus({ preventScroll: true });
  };
}

/** A notice that arrives must not push the one that is being aimed at from under the pointer. */
function holdScroll() {
  const aimedAt = document.querySelector(".notice:hover");
  const top = aimedAt?.getBoundingClientRect().top;
  return () => {
    if (!aimedAt?.isConnected) return;
    aimedAt.parentElement.scrollTop += aimedAt.getBoundingClientRect().top - top;
  };
}

function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

async function connect() {
  for (;;) {
    try {
      Object.assign(state, await get("words"));
      return await post("pair", { key: browserKey() });
    } catch {
      await pause(POLL);
    }
  }
}

/** The switch is remembered until the server is started in another language. */
function recallLanguage() {
  if (localStorage.getItem("served") !== state.language) localStorage.removeItem("language");
  localStorage.setItem("served", state.language);
  followLanguage();
}

function followLanguage() {
  const chosen = localStorage.getItem("language");
  if (chosen === "bilingual" || chosen in state.catalogs) state.language = chosen;
}

function goToPlace() {
  return arrive(async () => {
    cancelQuestions();
    await refreshAll();
    redraw();
  });
}

await connect();
recallLanguage();
changes.addEventListener("change", draw);
document.addEventListener("visibilitychange", refresh);
addEventListener("focus", doubtLooks);
addEventListener("keydown", ({ key }) => key === "Escape" && !dialog.open && cancelQuestions());
addEventListener("popstate", goToPlace);
addEventListener("storage", () => {
  followLanguage();
  redraw();
});
dialog.addEventListener("close", redraw);
followScrolling();
setInterval(redraw, CLOCK);
await goToPlace();
for (;;) {
  await pause(document.hidden ? POLL_WHEN_HIDDEN : POLL);
  await refresh();
}
