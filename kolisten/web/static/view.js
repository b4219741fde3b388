// The page's elements and its language. Text is always set as text, never as HTML.
import { STRINGS } from "./strings.js";

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export const percent = (rate) => (rate === null ? "–" : `${(100 * rate).toFixed(1)}%`);

export class View {
  screen = null;
  #english = false;
  #texts = new Map(); // element -> function that gives its text in the current language

  constructor(root) {
    this.root = root;
    for (const each of root.querySelectorAll("[data-text]")) this.say(each, each.dataset.text);
    this.say("language", "other_language");
    this.useLanguage(false);
  }

  get english() {
    return this.#english;
  }

  part(name) {
    return typeof name === "string" ? this.root.querySelector(`[data-part="${name}"]`) : name;
  }

  text(key, values = {}) {
    return STRINGS[key][Number(this.#english)].replace(/\{(\w+)\}/g, (_, name) =>
      typeof values[name] === "function" ? values[name]() : values[name],
    );
  }

  // Sets an element's text, now and after each change of language.
  bind(part, getText) {
    const target = this.part(part);
    this.#texts.set(target, getText);
    const text = getText();
    // A screen reader would announce a live region again.
    if (target.textContent !== text) target.textContent = text;
    return target;
  }

  say(part, key, values) {
    return this.bind(part, () => (key ? this.text(key, values) : ""));
  }

  // The organiser's own wording, which may lack English.
  quote(part, wording) {
    return this.bind(part, () => (this.#english && wording.en) || wording.ko);
  }

  useLanguage(english) {
    this.#english = english;
    document.documentElement.lang = this.root.lang = english ? "en" : "ko";
    this.part("language").lang = english ? "ko" : "en";
    document.title = this.text("brand");
    for (const [target, getText] of this.#texts) target.textContent = getText();
    for (const each of this.root.querySelectorAll("[data-label]")) {
      each.setAttribute("aria-label", this.text(each.dataset.label));
    }
  }

  reveal(part, visible) {
    this.part(part).hidden = !visible;
  }

  // A disabled button would drop the focus and could not explain itself.
  allow(part, allowed) {
    this.part(part).setAttribute("aria-disabled", String(!allowed));
  }

  show(screen, focus) {
    this.screen = screen;
    for (const each of this.root.querySelectorAll("[data-screen]")) each.hidden = each.dataset.screen !== screen;
    this.reveal("skip", screen === "trial");
    this.complain(null);
    this.part(focus).focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "start" });
  }

  // Shows a problem, with a button if there is a way out. Null clears it.
  complain(code, values, recovery) {
    const isNew = code && this.part("problem").hidden;
    this.reveal("problem", code);
    this.say("problem", code && `error_${`error_${code}` in STRINGS ? code : "invalid"}`, values);
    this.reveal("recover", recovery);
    if (recovery) this.say("recover", recovery.label).onclick = recovery.action;
    if (isNew) this.part("problem").scrollIntoView({ block: "nearest" });
  }
}
