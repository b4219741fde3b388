// Shows the server's pages in frames. A frame runs no script, so this page fetches its clips.
import { patch } from "./patch.js";
import { ask, reporting } from "./session.js";

// Every clip with a comment is listed, so the players after these get their clips as they come into sight.
const FETCHED_AT_ONCE = 60;

/** @type {Map<string, Promise<string>>} */
const clipUrls = new Map();

/** @param {string} id names the clip's audio too, so it never comes to mean another sound */
export function clipUrl(id) {
  const url = clipUrls.get(id) ?? ask(`clips/${id}`, (response) => response.blob()).then(URL.createObjectURL);
  clipUrls.set(id, url);
  url.catch(() => clipUrls.delete(id));
  return url;
}

/** @param {HTMLAudioElement} audio */
async function fetchClip(audio) {
  const url = await clipUrl(`${audio.dataset.clip}`);
  if (!audio.src) audio.src = url;
}

const inSight = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) reporting(() => fetchClip(/** @type {HTMLAudioElement} */ (target)));
    if (!target.isConnected) inSight.unobserve(target);
  }
});

/** @param {HTMLIFrameElement} frame */
const inside = (frame) => /** @type {Document} */ (frame.contentDocument);

/** @param {Document} page */
const playersIn = (page) => [...page.querySelectorAll("audio")];

/** @param {HTMLIFrameElement} frame */
export const isPlaying = (frame) => playersIn(inside(frame)).some((audio) => !audio.paused);

/** @param {EventTarget | null} kept */
export function pauseAllBut(kept) {
  const pages = [document, ...[...document.querySelectorAll("iframe")].map(inside)];
  for (const audio of pages.flatMap(playersIn)) if (audio !== kept) audio.pause();
}

/** @param {Document} page */
export const playOneAtATime = (page) => page.addEventListener("play", (event) => pauseAllBut(event.target), true);

/**
 * Readies a frame for a page that is no newer version of the one that it has.
 * @param {HTMLIFrameElement} frame
 */
export async function empty(frame) {
  await new Promise((resolve) => Object.assign(frame, { onload: resolve, srcdoc: "<!doctype html>" }));
  playOneAtATime(inside(frame));
}

/**
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 * @returns {Promise<unknown>} settles when the page's first clips have arrived
 */
export function show(frame, html) {
  const fresh = new DOMParser().parseFromString(html, "text/html");
  // In a frame without an address, a link to a heading would load this page instead.
  for (const link of fresh.querySelectorAll("a[href^='#']")) {
    link.setAttribute("href", `about:srcdoc${link.getAttribute("href")}`);
  }
  for (const audio of playersIn(fresh)) {
    audio.dataset.clip = audio.getAttribute("src")?.replace("#clip-", "");
    audio.removeAttribute("src");
  }
  patch(inside(frame), fresh);
  const players = playersIn(inside(frame));
  for (const audio of players.slice(FETCHED_AT_ONCE)) inSight.observe(audio);
  return Promise.all(players.slice(0, FETCHED_AT_ONCE).map(fetchClip));
}
