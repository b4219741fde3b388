// The play buttons of clips that are heard whole, and for the first time in order.
import { DOUBLE_PRESS_MS } from "../stray.js";
import { element } from "../view.js";
import { PlayButton } from "./play-button.js";
import { Timeline } from "./timeline.js";

/** @import { Place } from "../drafts.js" */
/** @import { Trial } from "../protocol.js" */
/** @import { Need, TrialScreen } from "../screens/trial.js" */

export class Playlist {
  #screen;
  #names;
  #buttons;
  #timeline;
  #pressedAt = 0;
  #isDue = false; // the first clip is to play as soon as it can

  /**
   * @param {TrialScreen} screen
   * @param {{ place: Place, name?: string }[]} entries a trial's only clip needs no name
   */
  constructor(screen, ...entries) {
    this.#screen = screen;
    this.#names = entries.map(({ name }) => name);
    this.#buttons = entries.map(
      ({ place, name }) =>
        new PlayButton(screen.view, place, name ? `play-${place}` : "play", () => this.#press(place)),
    );
    this.#timeline = new Timeline(screen, screen.player);
    const buttons = this.#buttons.map((button) => button.element);
    this.element = element("div", { className: "playlist" }, ...buttons, this.#timeline.element);
    this.element.classList.toggle("pair", entries.length > 1);
    screen.player.onEnded = (url) => {
      const button = screen.view.screen === "trial" && this.#buttons.find(({ place }) => this.#url(place) === url);
      if (button) screen.edit({ ended: { [button.place]: true } });
    };
  }

  /** @param {Trial} trial */
  prepare(trial) {
    const url = this.#url(this.#buttons[0].place, trial);
    if (url && !this.#screen.player.isUnderWay) this.#screen.player.cue(url);
  }

  show() {
    this.#isDue = false;
    this.#timeline.reset();
  }

  runOn() {
    // A limited play is not spent on someone who has looked away.
    this.#isDue = !document.hidden;
  }

  render() {
    const screen = this.#screen;
    const { view, player } = screen;
    for (const [index, button] of this.#buttons.entries()) {
      const { place } = button;
      const [plays, most, name] = [screen.playsOf(place), this.#limit(place), this.#names[index]];
      const playing = this.#isPlaying(place);
      const action = this.#action(place);
      const count = most ? "plays_limited" : plays > 0 && "plays";
      // Two buttons share a row, so each has its name above what it does.
      const small = [name && (action !== "play" || !count) && action, count].filter(Boolean).map(String);
      view.say(button.label, name ?? action);
      view.bind(button.count, () => small.map((key) => view.text(key, { plays, most })).join(" "));
      const allowed = !screen.sending && !this.#obstacle(place);
      const progress = (playing && player.position / player.seconds) || 0;
      button.render({ allowed, playing, progress, heard: this.#isHeard(place) });
    }
    this.#timeline.render();
    const [{ place }] = this.#buttons;
    if (this.#isDue && !screen.sending && !this.#obstacle(place)) this.#press(place);
  }

  /** @returns {Need | null} */
  missing() {
    const unheard = this.#buttons.find(({ place }) => !this.#isHeard(place));
    if (!unheard) return null;
    // Leading to the button of a clip that is playing would invite a restart.
    const at = this.#isPlaying(unheard.place) && !this.#isPaused(unheard.place) ? undefined : unheard.element;
    return { text: this.#buttons.length > 1 ? "need_both" : "need_play", at };
  }

  silence() {
    this.#isDue = false;
    this.#screen.player.stop();
  }

  /** @param {Place} place */
  async #press(place) {
    const screen = this.#screen;
    const isPaused = this.#isPaused(place);
    const isSecondHalf = this.#isPlaying(place) && !isPaused && performance.now() - this.#pressedAt < DOUBLE_PRESS_MS;
    if (screen.sending || isSecondHalf) return;
    const obstacle = this.#obstacle(place);
    if (obstacle) return screen.urge({ text: obstacle });
    this.#pressedAt = performance.now();
    if (isPaused) return screen.player.resume();
    const { trial } = screen;
    this.#isDue = false;
    const started = screen.player.play(`${this.#url(place)}`);
    screen.render();
    try {
      await started;
    } catch (error) {
      // The clip never sounded, so it costs no play. It may have been stopped, or the browser may want a tap for it.
      const isHarmless = error instanceof DOMException && ["AbortError", "NotAllowedError"].includes(error.name);
      if (!isHarmless) screen.view.complain("audio");
      return screen.render();
    }
    screen.view.retract("audio");
    if (screen.shows(trial)) await screen.countPlay(place);
  }

  /**
   * The text that says why this clip cannot be played now, if it cannot.
   * @param {Place} place
   */
  #obstacle(place) {
    const { player, study } = this.#screen;
    const firstUnheard = this.#buttons.find((button) => button.place === place || !this.#isHeard(button.place));
    if (!this.#url(place)) return "need_clip";
    if (firstUnheard?.place !== place) return "need_order";
    if (this.#isPaused(place)) return "";
    if (study.max_plays && player.isUnderWay) return "need_silence";
    return this.#isSpent(place) ? "need_no_play" : "";
  }

  /** @param {Place} place */
  #action(place) {
    if (!this.#url(place)) return "loading";
    if (this.#isPaused(place)) return "resume";
    if (this.#isPlaying(place) && this.#screen.study.max_plays) return "playing";
    if (this.#isSpent(place)) return "no_more_plays";
    return this.#screen.playsOf(place) && this.#buttons.length === 1 ? "replay" : "play";
  }

  /**
   * A clip whose plays were all cut short, by a call or a reload, counts as heard: otherwise nothing could be submitted.
   * @param {Place} place
   */
  #isHeard(place) {
    const ended = this.#screen.draft.ended[place] && this.#screen.playsOf(place) > 0;
    return ended || (this.#isSpent(place) && !this.#isPlaying(place));
  }

  /** @param {Place} place */
  #isSpent(place) {
    return this.#screen.playsOf(place) >= (this.#limit(place) ?? Infinity);
  }

  /** @param {Place} place */
  #isPlaying(place) {
    return this.#screen.player.current === this.#url(place);
  }

  /** @param {Place} place */
  #isPaused(place) {
    return this.#isPlaying(place) && this.#screen.player.isPaused;
  }

  /** @param {Place} place */
  #limit(place) {
    return place === "reference" ? null : this.#screen.study.max_plays;
  }

  /** @param {Place} place */
  #url(place, trial = this.#screen.trial) {
    return this.#screen.clips.get(place === "reference" ? `${trial.reference}` : trial.clips[place]).url;
  }
}
