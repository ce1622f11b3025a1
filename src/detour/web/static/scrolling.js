// Keep the scroll position in the address, and return to it once there is a page to scroll.

import { amend, place } from "./place.js";

const PAUSE = 150; // milliseconds; browsers limit how often the address may change

let timer;
let arrivals = 0;

export function noteScroll() {
  clearTimeout(timer);
  // The word that the connection is lost moves the page down, and will have gone after a reload.
  const shift = document.querySelector(".trouble")?.getBoundingClientRect().height ?? 0;
  const y = `${Math.max(0, Math.round(scrollY - shift)) || ""}`;
  if (!arrivals && y !== place().y) amend({ y });
}

/** Until `load` is done the page is too short, and its position says nothing. */
export async function arrive(load) {
  arrivals += 1;
  try {
    await load();
  } finally {
    arrivals -= 1;
  }
  if (!arrivals) scrollTo(0, Number(place().y));
}

export function followScrolling() {
  history.scrollRestoration = "manual";
  addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(noteScroll, PAUSE);
  });
  addEventListener("click", noteScroll, { capture: true }); // it may be on a link
}
