// Start the page, draw it when the state changes, and poll.

import { browserKey, get, post } from "./api.js";
import { update } from "./dom.js";
import { page } from "./frame.js";
import { refresh } from "./loading.js";
import { allNotices, changes, redraw, state } from "./state.js";
import { shownLanguages } from "./words.js";

const POLL = 1000;
const POLL_WHEN_HIDDEN = 10000;
const CLOCK = 30000; // how often "2 min. ago" is brought up to date

function draw() {
  const restoreFocus = holdFocus();
  const restoreScroll = holdScroll();
  update(document.getElementById("page"), page());
  restoreFocus();
  restoreScroll();
  const count = allNotices().length;
  document.title = count ? `(${count}) Detour` : "Detour";
  document.documentElement.lang = shownLanguages()[0];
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
  const chosen = localStorage.getItem("language");
  if (chosen === "bilingual" || chosen in state.catalogs) state.language = chosen;
}

await connect();
recallLanguage();
changes.addEventListener("change", draw);
document.addEventListener("visibilitychange", refresh);
addEventListener("hashchange", () => {
  redraw();
  scrollTo(0, 0);
  refresh();
});
setInterval(redraw, CLOCK);
redraw();
for (;;) {
  await refresh();
  await pause(document.hidden ? POLL_WHEN_HIDDEN : POLL);
}
