// The page's elements and its language. Text is always set as text, never as HTML.
import { StrayInput } from "./stray.js";

/** @import { Wording } from "./protocol.js" */
/** @typedef {"ko" | "en"} PageLanguage */
/** @typedef {string | HTMLElement} Part an element, or its data-part */
/** @typedef {Record<string, unknown>} Values what fills a text's {names}; a function is called each time */
/** @typedef {{ label: string, action: () => void }} Recovery */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
export function element(tag, properties = {}, ...children) {
  /** @type {HTMLElementTagNameMap[Tag]} */
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * @template {HTMLElement} Target
 * @param {string} testId
 * @param {Target} target
 */
export function tested(testId, target) {
  target.dataset.testid = testId;
  return target;
}

/**
 * @param {View} view
 * @param {string} name its test id, and the key of its text
 * @param {(checked: boolean) => void} onChange
 */
export function checkbox(view, name, onChange) {
  const input = tested(name, element("input", { type: "checkbox" }));
  input.onchange = () => onChange(input.checked);
  return { input, label: element("label", { className: "check" }, input, view.say(element("span"), name)) };
}

/**
 * @param {string} group
 * @param {number} value
 * @param {Node | string} label
 */
export function radioButton(group, value, label) {
  const input = element("input", { type: "radio", name: group, value: String(value) });
  return element("label", { className: "check" }, input, label);
}

/** @param {number | null} rate */
export const percent = (rate) => (rate === null ? "–" : `${(100 * rate).toFixed(1)}%`);

export class View {
  screen = "loading";
  /** @type {HTMLElement} */
  root;
  /** @type {PageLanguage} */
  language;
  /** @type {Record<PageLanguage, Record<string, string>>} */
  #locales;
  #stray;
  /** @type {string | null} */
  #problem = null;
  /** @type {Map<HTMLElement, () => string>} */
  #texts = new Map();

  /**
   * @param {HTMLElement} root
   * @param {Record<PageLanguage, Record<string, string>>} locales
   * @param {PageLanguage} language
   */
  constructor(root, locales, language) {
    this.root = root;
    this.language = language;
    this.#locales = locales;
    this.#stray = new StrayInput(this.part("shield"));
    for (const each of this.#all("[data-text]")) this.say(each, each.dataset.text);
    this.useLanguage(language);
  }

  /** @param {Part} name */
  part(name) {
    return typeof name === "string" ? this.#all(`[data-part="${name}"]`)[0] : name;
  }

  /**
   * The value of the radio button that is chosen in a group.
   * @param {string} group
   */
  chosen(group) {
    const input = this.root.querySelector(`input[name="${group}"]:checked`);
    return input && Number(input.getAttribute("value"));
  }

  /**
   * @param {string} key
   * @param {Values} values
   */
  text(key, values = {}) {
    return this.#locales[this.language][key].replace(/\{(\w+)\}/g, (_, name) => {
      const value = values[name];
      return String(typeof value === "function" ? value() : value);
    });
  }

  /**
   * Wording from the server. The organiser's own may lack English.
   * @param {Wording} wording
   */
  read(wording) {
    return wording[this.language] || wording.ko;
  }

  /**
   * Sets an element's text, now and after each change of language.
   * @param {Part} part
   * @param {() => string} getText
   */
  bind(part, getText) {
    const target = this.part(part);
    this.#texts.set(target, getText);
    const text = getText();
    // A screen reader would announce a live region again.
    if (target.textContent !== text) target.textContent = text;
    return target;
  }

  /**
   * @param {Part} part
   * @param {string | false | null | undefined} key
   * @param {Values} [values]
   */
  say(part, key, values) {
    return this.bind(part, () => (key ? this.text(key, values) : ""));
  }

  /**
   * @param {Part} part
   * @param {Wording} wording
   */
  quote(part, wording) {
    return this.bind(part, () => this.read(wording));
  }

  /** @param {PageLanguage} language */
  useLanguage(language) {
    this.language = language;
    document.documentElement.lang = language;
    this.part("language").lang = language === "en" ? "ko" : "en";
    document.title = this.text("page_title");
    for (const [target, getText] of this.#texts) target.textContent = getText();
    for (const each of this.#all("[data-label]")) each.setAttribute("aria-label", this.text(`${each.dataset.label}`));
  }

  /**
   * @param {Part} part
   * @param {unknown} visible
   */
  reveal(part, visible) {
    this.part(part).hidden = !visible;
  }

  /**
   * Not the `disabled` attribute: a disabled button would drop the focus, and could not explain itself when pressed.
   * @param {Part} part
   * @param {unknown} allowed
   */
  allow(part, allowed) {
    this.part(part).setAttribute("aria-disabled", String(!allowed));
  }

  /**
   * @param {string} screen
   * @param {Part} focus
   */
  show(screen, focus) {
    this.screen = screen;
    for (const each of this.#all("[data-screen]")) each.hidden = !each.dataset.screen?.split(" ").includes(screen);
    // On the welcome screen a problem that floated at the bottom would cover the way to decline.
    this.part(screen === "welcome" ? "start" : "exits").before(this.part("trouble"));
    for (const target of this.#texts.keys()) if (!target.isConnected) this.#texts.delete(target);
    this.complain(null);
    this.part(focus).focus({ preventScroll: true });
    this.root.scrollIntoView({ block: "start" });
    this.#stray.settle();
  }

  /**
   * Takes the listener to a control that they have to use first.
   * @param {Part} part
   */
  leadTo(part) {
    this.part(part).focus();
    this.#stray.settle();
  }

  /**
   * Draws the eye to the text that says why a press did nothing.
   * @param {Part} part
   */
  flash(part) {
    this.part(part).animate({ opacity: [0.2, 1] }, 400);
  }

  /**
   * Shows a problem, with a button if there is a way out. Null clears it.
   * @param {string | null} code
   * @param {Values} [values]
   * @param {Recovery | null} [recovery]
   */
  complain(code, values, recovery) {
    if (recovery && code !== this.#problem) this.#stray.settle();
    this.#problem = code;
    this.reveal("problem", code);
    this.say("problem", code && (`error_${code}` in this.#locales.ko ? `error_${code}` : "error_invalid"), values);
    this.reveal("recover", recovery);
    if (recovery) this.say("recover", recovery.label).onclick = recovery.action;
  }

  /**
   * Clears the problem on show, if it is this one.
   * @param {string} code
   */
  retract(code) {
    if (this.#problem === code) this.complain(null);
  }

  /** @param {string} selector */
  #all(selector) {
    return /** @type {NodeListOf<HTMLElement>} */ (this.root.querySelectorAll(selector));
  }
}
