// Requests. Every way in which one can fail becomes a Refusal.

import { noteScroll } from "./scrolling.js";
import { say } from "./words.js";

export const PATIENCE = 8000; // milliseconds

class Refusal extends Error {
  /** Without `text` from the server, the page has its own words for the type. */
  constructor(type, text) {
    super(type);
    this.type = type;
    this.given = text;
  }

  get text() {
    if (this.given) return this.given;
    return this.type === "TIMED_OUT" ? say("page.timed_out") : say("page.unreachable");
  }
}

/** By this, a restarted server knows the browser that had its page open. See pairing.py. */
export function browserKey() {
  if (!localStorage.getItem("key")) localStorage.setItem("key", crypto.randomUUID());
  return localStorage.getItem("key");
}

/** Null if the answer is still the one with this `tag`. */
export function get(name, fields = {}, tag = null, patience = PATIENCE) {
  return request(`api/${name}?${new URLSearchParams(fields)}`, {
    headers: { "Detour-Key": browserKey(), ...(tag && { "If-None-Match": tag }) },
    signal: AbortSignal.timeout(patience),
  });
}

/** Never abandoned: the server goes on with a slow fix, and its outcome is still wanted. */
export function post(name, fields) {
  return request(`api/${name}`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(fields),
  });
}

async function request(url, options) {
  let response, answer;
  try {
    response = await fetch(url, options);
    if (response.status === 304) return null;
    answer = await response.json();
  } catch {
    throw new Refusal(options.signal?.aborted ? "TIMED_OUT" : "UNREACHABLE");
  }
  if (/^\/\w+\/$/.test(answer.moved_to)) {
    noteScroll();
    location.replace(answer.moved_to + location.hash);
  }
  if (!response.ok) throw new Refusal(answer.error_type, answer.message);
  return { ...answer, tag: response.headers.get("ETag") };
}
