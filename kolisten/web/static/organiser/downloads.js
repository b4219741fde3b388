// The download buttons. Each shows that it is working, and ignores a second click meanwhile.
import { element } from "../view.js";
import { ask, reporting } from "./session.js";
import { say, text } from "./words.js";

/** @type {Set<string>} */
const preparing = new Set();

/** @param {string | null} saved */
function sayProgress(saved) {
  const names = [...preparing].join(", ");
  say("saving", () => (names ? text("preparing", { names }) : saved ? text("saved", { name: saved }) : ""));
}

/** @param {string} name */
async function save(name) {
  const href = URL.createObjectURL(await ask(`files/${name}`, (response) => response.blob()));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {string} name */
export function downloadButton(name) {
  const button = element("button", { type: "button" }, `↓ ${name}`);
  button.onclick = async (/** @type {MouseEvent} */ event) => {
    // A small file is ready before the second click of a double click.
    if (preparing.has(name) || event.detail > 1) return;
    preparing.add(name);
    button.setAttribute("aria-busy", "true");
    sayProgress(null);
    const saved = await reporting(() => save(name));
    preparing.delete(name);
    button.removeAttribute("aria-busy");
    sayProgress(saved ? name : null);
  };
  return button;
}
