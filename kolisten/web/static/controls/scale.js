// A button for each point of a scale, all in one tab stop. It opens once the clips are heard, with none chosen.
import { element, tested } from "../view.js";

/** @import { Draft } from "../drafts.js" */
/** @import { TrialScreen } from "../screens/trial.js" */
/** @import { Playlist } from "./playlist.js" */

/** @type {Record<string, number | undefined>} */
const ARROWS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
/** @type {Record<string, number | undefined>} the keys name the clips, and not the scores that are stored */
const CHOICE_KEYS = { 1: -1, 0: 0, 2: 1 };
const TYPING_MS = 1500;
const MOST_IN_A_PHONE_ROW = 6;

export class Scale {
  #screen;
  #index;
  #scale;
  #playlist;
  /** @type {Map<number, HTMLButtonElement>} */
  #buttons = new Map();
  #typed = "";
  #typedAt = 0;

  /**
   * @param {TrialScreen} screen
   * @param {number} index which of the study's scales this is
   * @param {Playlist} playlist
   */
  constructor(screen, index, playlist) {
    const { view } = screen;
    this.#screen = screen;
    this.#index = index;
    this.#playlist = playlist;
    this.#scale = screen.study.scales_asked[index];
    const { name, low, high, question, labels } = this.#scale;
    for (let score = low; score <= high; score++) {
      const label = this.#labelOf(score);
      const button = element("button", { onclick: () => this.#choose(score) });
      if (!screen.study.is_choice) button.append(element("b", {}, this.#numeral(score)));
      if (label) button.append(" ", view.quote(element("span"), label));
      this.#buttons.set(score, tested(`${index ? name.replace("_", "-") : "score"}-${score}`, button));
    }
    const scores = element("div", { className: "scores" }, ...this.#buttons.values());
    const points = this.#buttons.size;
    scores.style.setProperty("--points", String(points));
    scores.style.setProperty("--phone-columns", String(points > MOST_IN_A_PHONE_ROW ? Math.ceil(points / 2) : points));
    const properties = { className: "scale", onkeydown: this.#onKey.bind(this) };
    this.element = element("fieldset", properties, view.quote(element("legend"), question), scores);
    if (this.#labelOf(low)) this.element.classList.add("labelled");
    else {
      scores.before(this.#end("low", low, labels[0]));
      scores.after(this.#end("high", high, labels[labels.length - 1]));
    }
  }

  show() {
    this.#typed = "";
  }

  /** @param {Draft} draft */
  render({ scores }) {
    const isOpen = !this.#playlist.missing();
    const chosen = scores[this.#index];
    // Until there is a score, the group itself takes the focus. On a button, the next Enter would choose that one.
    this.element.tabIndex = Number.isInteger(chosen) ? -1 : 0;
    for (const [score, button] of this.#buttons) {
      button.setAttribute("aria-pressed", String(score === chosen));
      button.tabIndex = score === chosen ? 0 : -1;
      this.#screen.view.allow(button, isOpen);
    }
  }

  /** @param {Draft} draft */
  missing({ scores }) {
    const text = this.#screen.study.is_choice ? "need_choice" : "need_score";
    return Number.isInteger(scores[this.#index]) ? null : { text, at: this.element };
  }

  /** @param {Draft} draft */
  chosen({ scores }) {
    const { view, study } = this.#screen;
    const score = Number(scores[this.#index]);
    const word = this.#labelOf(score);
    const name = study.is_choice ? "your_choice" : "your_score";
    const label = () => (study.scales_asked.length > 1 ? view.read(this.#scale.question) : view.text(name));
    const numeral = study.is_choice ? "" : this.#numeral(score);
    return [
      { label, value: () => (word ? `${numeral} ${view.read(word)}`.trim() : `${numeral} / ${this.#scale.high}`) },
    ];
  }

  /**
   * Digits go to the first scale that lacks a score. In a dictation they may have been meant for the text box.
   * @param {KeyboardEvent} event
   */
  takeKey(event) {
    const { study, draft } = this.#screen;
    const isNext = !study.dictates && (study.scales_asked.length === 1 || this.missing(draft));
    const score = isNext ? this.#typedScore(event) : undefined;
    if (score !== undefined && this.#buttons.has(score)) this.#choose(score);
    return score !== undefined;
  }

  /** @param {number} score */
  #choose(score) {
    const need = this.#playlist.missing();
    if (need) {
      // A button that kept the focus would be chosen by a later Enter.
      if (this.element.contains(document.activeElement)) this.element.focus({ preventScroll: true });
      return this.#screen.urge({ text: need.text });
    }
    this.#screen.edit({ scores: { [this.#index]: score } });
    this.#buttons.get(score)?.focus();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.ctrlKey || event.altKey || event.metaKey) return;
    const focused = [...this.#buttons].find(([, button]) => button === event.target)?.[0];
    if (event.key === "Enter") {
      // On a button that is not chosen yet, Enter presses it as usual.
      if (focused !== undefined && focused !== this.#screen.draft.scores[this.#index]) return;
      this.#screen.submit();
    } else {
      const step = ARROWS[event.key];
      const score = step ? this.#neighbour(step) : this.#typedScore(event);
      if (score === undefined) return;
      if (this.#buttons.has(score)) this.#choose(score);
    }
    event.preventDefault();
  }

  /** @param {number} step */
  #neighbour(step) {
    const chosen = this.#screen.draft.scores[this.#index] ?? null;
    return chosen === null ? Math.round((this.#scale.low + this.#scale.high) / 2) : chosen + step;
  }

  /** @param {KeyboardEvent} event */
  #typedScore({ key, timeStamp, repeat }) {
    if (!/^[-\d]$/.test(key) || repeat) return undefined;
    if (this.#screen.study.is_choice) return CHOICE_KEYS[key];
    // 1 and then 0 is 10, and a minus and then 2 is -2.
    const joined = timeStamp - this.#typedAt < TYPING_MS ? this.#typed + key : key;
    this.#typed = this.#buttons.has(Number(joined)) ? String(Number(joined)) : key;
    this.#typedAt = timeStamp;
    return Number(this.#typed);
  }

  /** @param {number} score */
  #labelOf(score) {
    const { low, high, labels } = this.#scale;
    return labels.length === high - low + 1 ? labels[score - low] : null;
  }

  /** @param {number} score */
  #numeral(score) {
    if (score < 0) return `−${-score}`;
    return score > 0 && this.#scale.low < 0 ? `+${score}` : String(score);
  }

  /**
   * @param {"low" | "high"} side
   * @param {number} score
   * @param {import("../protocol.js").Wording} wording
   */
  #end(side, score, wording) {
    const label = this.#screen.view.quote(element("span", { id: `kolisten-${side}-${this.#index}` }), wording);
    this.#buttons.get(score)?.setAttribute("aria-describedby", label.id);
    return element("p", { className: `end ${side}` }, element("b", {}, `${this.#numeral(score)} `), label);
  }
}
