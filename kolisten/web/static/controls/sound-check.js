// Beeps to count. They take the path that the trials' sound takes, since an iPhone's silent switch mutes only Web Audio.
import { Mixer } from "../sound/mixer.js";
import { radioButton } from "../view.js";

/** @import { Clips } from "../sound/clips.js" */
/** @import { Player } from "../sound/player.js" */
/** @import { View } from "../view.js" */

const COUNTS = [2, 3, 4, 5];

export class SoundCheck {
  #view;
  #clips;
  #player;
  #mixer;
  #beeps = 0;
  #played = false;
  /** @type {Blob | undefined} */
  #decoding;
  /** @type {Blob | undefined} */
  #decoded;

  /**
   * @param {{ view: View, clips: Clips, player: Player }} parts
   * @param {boolean} usesMixer
   */
  constructor({ view, clips, player }, usesMixer) {
    this.#view = view;
    this.#clips = clips;
    this.#player = player;
    this.#mixer = usesMixer ? new Mixer() : null;
    if (this.#mixer) this.#mixer.loops = false;
    view.part("beeps").onclick = () => this.#play();
  }

  get path() {
    return `beeps/${this.#beeps}`;
  }

  /** Whether the listener has counted right. Null until they have played the beeps and chosen a count. */
  get isPassed() {
    const counted = this.#played ? this.#view.chosen("beeps") : null;
    return counted === null ? null : counted === this.#beeps;
  }

  /** Other beeps, so that trying each answer in turn does not work. */
  renew() {
    this.silence();
    this.#beeps = COUNTS[Math.floor(Math.random() * COUNTS.length)];
    this.#played = false;
    this.#view.part("beep-counts").replaceChildren(...COUNTS.map((count) => radioButton("beeps", count, `${count}`)));
    this.#clips.keep([this.path]);
    this.render();
  }

  render() {
    this.#decode();
    this.#view.say("beeps", this.#isReady ? "play_beeps" : "loading");
    this.#view.allow("beeps", this.#isReady);
  }

  silence() {
    (this.#mixer ?? this.#player).stop();
  }

  get #isReady() {
    const { blob } = this.#clips.get(this.path);
    return blob && (!this.#mixer || blob === this.#decoded);
  }

  async #decode() {
    const { blob } = this.#clips.get(this.path);
    if (!this.#mixer || !blob || blob === this.#decoding) return;
    this.#decoding = blob;
    const buffers = await this.#mixer.decode([blob]).catch(() => []);
    if (blob !== this.#decoding) return;
    this.#mixer.use(buffers);
    this.#decoded = blob;
    this.render();
  }

  #play() {
    this.#view.flash("beeps");
    if (!this.#isReady) return;
    const complain = () => this.#view.complain("sound_check");
    const { url } = this.#clips.get(this.path);
    this.#played = true;
    this.silence();
    if (!this.#mixer) this.#player.play(`${url}`).catch((error) => error.name === "AbortError" || complain());
    else if (this.#mixer.seconds) this.#mixer.play(0);
    else complain();
  }
}
