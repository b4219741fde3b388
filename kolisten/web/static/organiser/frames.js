// Shows the server's pages in frames. A frame runs no script, so this page fetches its clips.
import { ask } from "./session.js";

/** @type {Map<number, Promise<string>>} */
const clipUrls = new Map();

/** @param {number} number */
export function clipUrl(number) {
  const url = clipUrls.get(number) ?? ask(`clips/${number}`, (response) => response.blob()).then(URL.createObjectURL);
  clipUrls.set(number, url);
  url.catch(() => clipUrls.delete(number));
  return url;
}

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
 * Keeps the reader's place: the scroll position, the open sections, and where each clip was paused.
 * @param {HTMLIFrameElement} frame
 * @param {string} html
 */
export async function show(frame, html) {
  const top = frame.contentWindow?.scrollY;
  const open = [...inside(frame).querySelectorAll("details")].map((fold) => fold.open);
  const paused = playersIn(inside(frame)).filter((audio) => audio.currentTime);
  const places = new Map(paused.map((audio) => [audio.dataset.clip, audio.currentTime]));
  await new Promise((resolve) => Object.assign(frame, { onload: resolve, srcdoc: html }));

  const page = inside(frame);
  playOneAtATime(page);
  for (const [index, fold] of page.querySelectorAll("details").entries()) fold.open = open[index] ?? fold.open;
  frame.contentWindow?.scrollTo({ top, behavior: "instant" });
  // In a frame without an address, a link to a heading would load this page instead.
  for (const link of page.querySelectorAll("a")) {
    if (link.getAttribute("href")?.startsWith("#")) link.href = `about:srcdoc${link.hash}`;
  }
  const loading = playersIn(page).map(async (audio) => {
    audio.dataset.clip = audio.getAttribute("src")?.replace("#clip-", "");
    audio.src = await clipUrl(Number(audio.dataset.clip));
    audio.currentTime = places.get(audio.dataset.clip) ?? 0;
  });
  await Promise.all(loading);
}
