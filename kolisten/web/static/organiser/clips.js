// The list in which the organiser finds any clip, plays it and opens its answers.
import { element } from "../view.js";
import { clipUrl, empty, pauseAllBut, show } from "./frames.js";
import { ask, reporting, session } from "./session.js";
import { part, say, text } from "./words.js";

/** @typedef {{ id: string, label: string }} Listed */

const CLIPS_AT_A_TIME = 50;

const search = /** @type {HTMLInputElement} */ (part("search"));
const player = /** @type {HTMLAudioElement} */ (part("player"));
const dialog = /** @type {HTMLDialogElement} */ (part("clip"));
const answersFrame = /** @type {HTMLIFrameElement} */ (part("answers"));

/** @param {string} id */
async function play(id) {
  player.src = await clipUrl(id);
  player.hidden = false;
  await player.play().catch(() => {}); // another tap may have replaced the clip already
}

/**
 * @param {string} id
 * @param {HTMLElement} button
 */
async function openAnswers(id, button) {
  button.setAttribute("aria-busy", "true");
  try {
    const html = await ask(`clips/${id}/answers`, (response) => response.text());
    await empty(answersFrame);
    const clipArrived = show(answersFrame, html);
    if (session && !dialog.open) dialog.showModal();
    await clipArrived;
  } finally {
    button.removeAttribute("aria-busy");
  }
}

/** @param {Listed} clip */
function item({ id, label }) {
  const answers = element("button", { type: "button" }, text("answers"));
  answers.dataset.text = "answers";
  answers.onclick = () => reporting(() => openAnswers(id, answers));
  const onclick = () => reporting(() => play(id));
  return element("li", {}, element("button", { type: "button", onclick }, `▶ ${label}`), answers);
}

export async function listClips() {
  /** @type {Listed[]} */
  const clips = await ask("clips", (response) => response.json());
  player.hidden = true;
  const list = part("clips");
  let found = clips;
  const showMore = () => {
    list.append(...found.slice(list.children.length, list.children.length + CLIPS_AT_A_TIME).map(item));
    const shown = list.children.length;
    say("found", () => text(shown ? "found" : "none_found", { shown, found: found.length }));
    part("more").hidden = shown === found.length;
  };
  const find = () => {
    const words = search.value.normalize().toLowerCase().split(/\s+/);
    found = clips.filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)));
    list.replaceChildren();
    showMore();
  };
  search.oninput = find;
  part("more").onclick = showMore;
  dialog.onclose = () => pauseAllBut(null);
  find();
}
