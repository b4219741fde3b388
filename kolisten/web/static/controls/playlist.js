// The play buttons of clips that are heard whole, and for the first time in order.
import { DOUBLE_PRESS_MS } from "../stray.js";
import { element } from "../view.js";
import { PlayButton } from "./play-button.js";

/** @import { Place } from "../drafts.js" */
/** @import { Trial } from "../protocol.js" */
/** @import { Need, TrialScreen } from "../screens/trial.js" */

export class Playlist {
  #screen;
  #names;
  #buttons;
  #pressedAt = 0;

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
    this.element = element("div", { className: "playlist" }, ...this.#buttons.map((button) => button.element));
    screen.player.onChange = () => screen.render();
    screen.player.onEnded = (url) => {
      const button = screen.view.screen === "trial" && this.#buttons.find(({ place }) => this.#url(place) === url);
      if (button) screen.edit({ ended: { ...screen.draft.ended, [button.place]: true } });
    };
  }

  /** @param {Trial} trial */
  prepare(trial) {
    const url = this.#url(this.#buttons[0].place, trial);
    if (url && !this.#screen.player.playing) this.#screen.player.cue(url);
  }

  render() {
    const screen = this.#screen;
    const { view, player } = screen;
    for (const [index, button] of this.#buttons.entries()) {
      const { place } = button;
      const [url, plays, most, name] = [
        this.#url(place),
        screen.playsOf(place),
        this.#limit(place),
        this.#names[index],
      ];
      const playing = this.#isPlaying(place);
      const action = this.#action(place);
      view.bind(button.label, () => (name ? `${view.text(name)}: ` : "") + view.text(action));
      view.say(button.count, most ? "plays_limited" : plays > 0 && "plays", { plays, most });
      const allowed = !screen.sending && !this.#obstacle(place);
      const progress = playing ? player.progress(url) : 0;
      button.render({ allowed, playing, progress, heard: this.#isHeard(place) });
    }
  }

  /** @returns {Need | null} */
  missing() {
    const unheard = this.#buttons.find(({ place }) => !this.#isHeard(place));
    if (!unheard) return null;
    // Leading to the button of a clip that is playing would invite a restart.
    const at = this.#isPlaying(unheard.place) ? undefined : unheard.element;
    return { text: this.#buttons.length > 1 ? "need_both" : "need_play", at };
  }

  silence() {
    this.#screen.player.stop();
  }

  /** @param {Place} place */
  async #press(place) {
    const screen = this.#screen;
    const isSecondHalf = this.#isPlaying(place) && performance.now() - this.#pressedAt < DOUBLE_PRESS_MS;
    if (screen.sending || isSecondHalf) return;
    const obstacle = this.#obstacle(place);
    if (obstacle) return screen.urge({ text: obstacle });
    const { trial } = screen;
    this.#pressedAt = performance.now();
    const started = screen.player.play(`${this.#url(place)}`);
    screen.render();
    try {
      await started;
    } catch (error) {
      // The clip never sounded, so it costs no play.
      const wasStopped = error instanceof DOMException && error.name === "AbortError";
      if (!wasStopped) screen.view.complain("audio");
      return screen.render();
    }
    screen.view.retract("audio");
    if (trial === screen.trial) await screen.countPlay(place);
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
    if (study.max_plays && player.playing) return "need_silence";
    return this.#isSpent(place) ? "need_no_play" : "";
  }

  /** @param {Place} place */
  #action(place) {
    if (!this.#url(place)) return "loading";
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
    return this.#screen.player.playing === this.#url(place);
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
