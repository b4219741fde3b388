// A slider for one clip. It has no score until the listener moves or taps it, and moves only while it is open.
import { element, tested } from "../view.js";
import { TouchDrag } from "./touch-drag.js";

/** @import { Draft } from "../drafts.js" */

const THUMB_PIXELS = 28; // as in page.css
/** @type {Record<string, number | undefined>} */
const STEPS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export class Slider {
  isOpen = false;
  #screen;
  #place;
  #scale;
  #button;
  #input;
  #drag;
  #reading = element("span", { className: "reading" });

  /**
   * @param {import("../screens/trial.js").TrialScreen} screen
   * @param {number} place
   * @param {HTMLElement} button plays the clip
   */
  constructor(screen, place, button) {
    this.#screen = screen;
    this.#place = place;
    this.#button = button;
    this.#scale = screen.study.scales_asked[0];
    const input = element("input", { type: "range", min: String(this.#scale.low), max: String(this.#scale.high) });
    this.#input = tested(`slider-${place}`, input);
    input.setAttribute("aria-labelledby", `kolisten-clip-${place}`);
    this.element = element("div", { className: "slider" }, this.#reading, input);

    // Chrome moves the thumb under a finger even while the page scrolls, and iOS does not move it for a tap.
    this.#drag = new TouchDrag(input, { move: () => screen.render(), end: (x) => this.#choose(this.#scoreAt(x)) });
    input.oninput = () => (this.#drag.isTouched ? screen.render() : this.#choose(input.valueAsNumber));
    // A click on the thumb moves nothing, and so would leave the clip unrated.
    input.onmousedown = (event) => {
      if (event.button === 0) this.#choose(this.#scoreAt(event.clientX));
      if (!this.isOpen) event.preventDefault();
    };
    input.onkeydown = (event) => {
      if (event.key === "Enter") screen.submit();
      else if (event.key !== " ") return;
      else if (!event.repeat) button.click();
      event.preventDefault();
    };
    button.onkeydown = (event) => {
      const step = STEPS[event.key];
      if (!step || !this.isOpen || event.altKey || event.metaKey) return;
      event.preventDefault();
      input.focus();
      input.stepUp(step);
      this.#choose(input.valueAsNumber);
    };
  }

  get hasFocus() {
    return document.activeElement === this.#input;
  }

  /** @param {Draft} draft */
  render({ scores }) {
    const { view } = this.#screen;
    const { x } = this.#drag;
    const score = x !== null && this.isOpen ? this.#scoreAt(x) : (scores[this.#place] ?? null);
    const value = String(score ?? (this.#scale.low + this.#scale.high) / 2);
    if (this.#input.value !== value) this.#input.value = value;
    this.#input.tabIndex = this.isOpen ? 0 : -1;
    view.allow(this.#input, this.isOpen);
    this.element.classList.toggle("unrated", score === null);
    view.bind(this.#reading, () => {
      const reading = score === null ? view.text("unrated") : this.#describe(score);
      this.#input.setAttribute("aria-valuetext", reading);
      return reading;
    });
  }

  /** @param {Draft} draft */
  missing({ scores }) {
    const at = this.isOpen ? this.#input : this.#button;
    return Number.isInteger(scores[this.#place]) ? null : { text: "need_sliders", at };
  }

  /** @param {Draft} draft */
  chosen({ scores }) {
    const label = () => this.#screen.view.text("clip_numbered", { number: this.#place + 1 });
    return { label, value: () => this.#describe(Number(scores[this.#place])) };
  }

  /** @param {number} score */
  #choose(score) {
    if (this.isOpen) this.#screen.edit({ scores: { [this.#place]: score } });
    else this.#screen.urge({ text: "need_this_clip" });
  }

  /** @param {number} score */
  #describe(score) {
    const { low, high, labels } = this.#scale;
    const band = Math.min(labels.length - 1, Math.floor((labels.length * (score - low)) / (high - low)));
    return `${score} ${this.#screen.view.read(labels[band])}`;
  }

  /** @param {number} x */
  #scoreAt(x) {
    const { low, high } = this.#scale;
    const { left, width } = this.#input.getBoundingClientRect();
    const share = (x - left - THUMB_PIXELS / 2) / (width - THUMB_PIXELS);
    return Math.round(low + (high - low) * Math.max(0, Math.min(1, share)));
  }
}
