// A slider for one clip. It has no score until the listener moves or taps it.
import { element } from "../view.js";

/** @import { Draft } from "../drafts.js" */

const THUMB_PIXELS = 28; // as in page.css

export class Slider {
  #screen;
  #place;
  #scale;
  #input;
  #reading = element("span", { className: "reading" });

  /**
   * @param {import("../screens/trial.js").TrialScreen} screen
   * @param {number} place
   * @param {() => void} onPlay
   */
  constructor(screen, place, onPlay) {
    this.#screen = screen;
    this.#place = place;
    this.#scale = screen.study.scales_asked[0];
    const input = element("input", { type: "range", min: String(this.#scale.low), max: String(this.#scale.high) });
    this.#input = input;
    input.dataset.testid = `slider-${place}`;
    input.setAttribute("aria-labelledby", `kolisten-clip-${place}`);
    this.element = element("div", { className: "slider" }, this.#reading, input);

    let tapping = false;
    /** @type {number | null} */
    let before = null;
    input.oninput = () => {
      tapping = false;
      screen.choose(place, input.valueAsNumber);
    };
    input.onpointerdown = (event) => {
      tapping = event.button === 0;
      before = screen.draft.scores[place] ?? null;
    };
    // The touch turned out to be a scroll, but Chrome has already moved the thumb to where it began.
    input.onpointercancel = () => screen.choose(place, before);
    // A tap on the thumb, or on iOS anywhere on the track, moves nothing by itself.
    input.onpointerup = (event) => {
      if (tapping) screen.choose(place, this.#scoreAt(event.clientX));
      tapping = false;
    };
    input.onkeydown = (event) => {
      if (event.key === "Enter") screen.submit();
      else if (event.key !== " ") return;
      else if (!event.repeat) onPlay();
      event.preventDefault();
    };
  }

  /** @param {Draft} draft */
  render({ scores }) {
    const { view } = this.#screen;
    const score = scores[this.#place] ?? null;
    const value = String(score ?? (this.#scale.low + this.#scale.high) / 2);
    if (this.#input.value !== value) this.#input.value = value;
    this.element.classList.toggle("unrated", score === null);
    view.bind(this.#reading, () => {
      const reading = score === null ? view.text("unrated") : this.#describe(score);
      this.#input.setAttribute("aria-valuetext", reading);
      return reading;
    });
  }

  /** @param {Draft} draft */
  missing({ scores }) {
    return Number.isInteger(scores[this.#place]) ? null : { text: "need_sliders", at: this.#input };
  }

  /** @param {Draft} draft */
  chosen({ scores }) {
    const label = () => this.#screen.view.text("clip_numbered", { number: this.#place + 1 });
    return { label, value: () => this.#describe(Number(scores[this.#place])) };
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
