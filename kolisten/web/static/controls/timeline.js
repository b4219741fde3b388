// For a long clip: the elapsed time, a pause, and a way back. There is no way forward.
import { element, tested } from "../view.js";

/**
 * @typedef {object} Deck what plays the clip
 * @property {number} seconds
 * @property {number} position
 * @property {boolean} isUnderWay playing, or paused by the listener
 * @property {boolean} isPaused
 * @property {() => void} pause
 * @property {() => void} resume
 * @property {(seconds: number) => void} goBack
 */

const LONG_SECONDS = 15;
const BACK_SECONDS = 5;

/** @param {number} seconds */
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;

export class Timeline {
  #view;
  #deck;
  #pause = tested("pause", element("button"));
  #back = tested("go-back", element("button"));
  #time = tested("elapsed", element("span"));
  element = element("div", { className: "timeline", hidden: true }, this.#pause, this.#back, this.#time);

  /**
   * @param {import("../screens/trial.js").TrialScreen} screen
   * @param {Deck} deck
   */
  constructor(screen, deck) {
    this.#view = screen.view;
    this.#deck = deck;
    /** @param {() => void} action */
    const onPress = (action) => () => {
      if (deck.isUnderWay) action();
      screen.render();
    };
    this.#pause.onclick = onPress(() => (deck.isPaused ? deck.resume() : deck.pause()));
    this.#back.onclick = onPress(() => deck.goBack(BACK_SECONDS));
    // Keeps the focus, and so a phone's keyboard, in the text box.
    this.element.onmousedown = (event) => event.preventDefault();
    // Going back would be another hearing, which a limit on plays is there to prevent.
    this.#view.say(this.#back, "go_back", { seconds: BACK_SECONDS }).hidden = Boolean(screen.study.max_plays);
    this.#time.setAttribute("role", "timer");
  }

  reset() {
    this.element.hidden = true;
  }

  /** Once it has appeared it stays for the trial, so that a shorter clip does not move the controls beneath it. */
  render() {
    const { seconds, position, isUnderWay, isPaused } = this.#deck;
    if (seconds > LONG_SECONDS) this.element.hidden = false;
    this.#time.textContent = `${clock(position)} / ${clock(seconds)}`;
    this.#view.say(this.#pause, isPaused ? "resume" : "pause");
    for (const button of [this.#pause, this.#back]) this.#view.allow(button, isUnderWay);
  }
}
