// The list in which the organiser finds any clip, plays it and opens its answers.
import { element } from "../view.js";
import { clipUrl, pauseAllBut, show } from "./frames.js";
import { ask, reporting } from "./session.js";
import { part, say, text } from "./words.js";

const CLIPS_AT_A_TIME = 50;

const search = /** @type {HTMLInputElement} */ (part("search"));
const player = /** @type {HTMLAudioElement} */ (part("player"));
const dialog = /** @type {HTMLDialogElement} */ (part("clip"));

/** @param {number} number */
async function play(number) {
  player.src = await clipUrl(number);
  player.hidden = false;
  await player.play().catch(() => {}); // another tap may have replaced the clip already
}

/**
 * @param {number} number
 * @param {HTMLElement} button
 */
async function openAnswers(number, button) {
  button.setAttribute("aria-busy", "true");
  try {
    const html = await ask(`clips/${number}/answers`, (response) => response.text());
    await show(/** @type {HTMLIFrameElement} */ (part("answers")), html);
    if (!dialog.open) dialog.showModal();
  } finally {
    button.removeAttribute("aria-busy");
  }
}

/** @param {{ number: number, label: string }} clip */
function item({ number, label }) {
  const answers = element("button", { type: "button" }, text("answers"));
  answers.dataset.text = "answers";
  answers.onclick = () => reporting(() => openAnswers(number, answers));
  const onclick = () => reporting(() => play(number));
  return element("li", {}, element("button", { type: "button", onclick }, `▶ ${label}`), answers);
}

export async function listClips() {
  /** @type {string[][]} */
  const listed = await ask("clips", (response) => response.json());
  const clips = listed.map((fields, number) => ({ number, label: fields.join(" · ") }));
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
