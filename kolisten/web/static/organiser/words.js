// The organiser's page in Korean or English.
import { request } from "../http.js";
import { recall, remember } from "../memory.js";

/** @typedef {Record<string, string | number>} Values */

/** @type {Record<string, string>} */
let texts = {};
/** @type {Map<HTMLElement, () => string>} */
const bound = new Map();

export let language = "ko";

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} key */
export const knows = (key) => key in texts;

/**
 * @param {string} key
 * @param {Values} values
 */
export const text = (key, values = {}) => texts[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));

/**
 * Writing the same text again would clear a selection in it, and a screen reader would announce a live region again.
 * @param {HTMLElement} target
 * @param {string} words
 */
export function write(target, words) {
  if (target.textContent !== words) target.textContent = words;
}

/**
 * Sets an element's text, now and after each change of language.
 * @param {string} id
 * @param {() => string} getText
 */
export function say(id, getText) {
  bound.set(part(id), getText);
  write(part(id), getText());
}

/** The address decides, then the last choice, then the browser's own language. */
export function preferredLanguage() {
  const asked = new URLSearchParams(location.search).get("language") ?? recall("organiser-language");
  return String(asked ?? navigator.language).startsWith("ko") ? "ko" : "en";
}

/** @param {string} chosen */
export async function useLanguage(chosen) {
  texts = await request(`static/organiser/${chosen}.json`, (/** @type {Response} */ response) => response.json());
  language = document.documentElement.lang = chosen;
  remember("organiser-language", chosen);
  for (const each of document.querySelectorAll("[data-text]")) {
    each.textContent = text(String(each.getAttribute("data-text")));
  }
  for (const each of document.querySelectorAll("[data-label]")) {
    const label = text(String(each.getAttribute("data-label")));
    each.setAttribute("aria-label", label);
    if (each instanceof HTMLInputElement) each.placeholder = label;
  }
  for (const [target, getText] of bound) target.textContent = getText();
}
