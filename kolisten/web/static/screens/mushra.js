// A MUSHRA trial: an open reference, and a play button and a slider for each clip.
import { PlayButton } from "../controls/play-button.js";
import { Slider } from "../controls/slider.js";
import { Mixer } from "../sound/mixer.js";
import { DOUBLE_PRESS_MS } from "../stray.js";
import { element } from "../view.js";

/** @import { Draft } from "../drafts.js" */
/** @import { Trial } from "../protocol.js" */
/** @import { TrialScreen } from "./trial.js" */

const TICK_MS = 100;

/** @param {TrialScreen} screen */
export const mushraControls = (screen) => [new Mushra(screen)];

class Mushra {
  #screen;
  #mixer = new Mixer();
  #rows = element("div");
  /** @type {PlayButton[]} the reference's, and then each clip's */
  #buttons;
  /** @type {Slider[]} */
  #sliders = [];
  #decoding = ""; // the token of the trial whose clips were last handed to the mixer
  #decoded = "";
  #listened = 0; // seconds, up to the last silence
  #pressedAt = 0;
  #ticker = 0;

  /** @param {TrialScreen} screen */
  constructor(screen) {
    this.#screen = screen;
    const { view } = screen;
    const { question, labels } = screen.study.scales_asked[0];
    const reference = new PlayButton(view, "reference", "play-reference", () => this.#press(0));
    view.say(reference.label, "clip_reference");
    this.#buttons = [reference];
    const loop = element("input", { type: "checkbox", checked: true });
    loop.dataset.testid = "loop";
    loop.onchange = () => {
      this.#mixer.loops = loop.checked;
    };
    this.#mixer.onEnded = () => this.#heardThrough();
    const loopLabel = element("label", { className: "check" }, loop, view.say(element("span"), "loop"));
    const bands = element("div", { className: "bands" }, ...labels.map((label) => view.quote(element("span"), label)));
    this.element = element(
      "fieldset",
      { className: "mushra" },
      view.quote(element("legend"), question),
      element("div", { className: "transport" }, reference.element, loopLabel, bands),
      this.#rows,
    );
    this.element.style.setProperty("--bands", String(labels.length));
  }

  /** @param {Trial} trial */
  async prepare({ token, reference, clips }) {
    const paths = [`${reference}`, ...clips];
    const blobs = paths.flatMap((path) => this.#screen.clips.get(path).blob ?? []);
    if (blobs.length < paths.length || this.#decoding === token) return;
    this.#decoding = token;
    const buffers = await this.#mixer.decode(blobs).catch(() => []);
    if (this.#decoding !== token) return;
    this.#mixer.use(buffers);
    this.#decoded = token;
    this.#screen.render();
  }

  /** @param {Trial} trial */
  show({ clips }) {
    const screen = this.#screen;
    this.#listened = 0;
    this.#sliders = clips.map((_, place) => new Slider(screen, place, () => this.#press(place + 1)));
    const buttons = clips.map((_, place) => {
      const button = new PlayButton(screen.view, place, `play-${place}`, () => this.#press(place + 1));
      screen.view.say(button.label, "clip_numbered", { number: place + 1 });
      return button;
    });
    this.#buttons = [this.#buttons[0], ...buttons];
    this.#rows.replaceChildren(
      ...buttons.map((button, place) =>
        element("div", { className: "row" }, button.element, this.#sliders[place].element),
      ),
    );
  }

  /** @param {Draft} draft */
  render(draft) {
    const { elapsed, seconds, audible } = this.#mixer;
    for (const [index, button] of this.#buttons.entries()) {
      const playing = index === audible;
      const progress = playing ? (elapsed % seconds) / seconds : 0;
      button.render({ allowed: this.#ready, playing, progress, heard: Boolean(draft.plays[button.place]) });
      button.element.setAttribute("aria-pressed", String(playing));
    }
    for (const slider of this.#sliders) slider.render(draft);
  }

  /** @param {Draft} draft */
  missing(draft) {
    const unplayed = this.#buttons.find((button) => !draft.plays[button.place]);
    if (!this.#ready) return { text: "need_clip" };
    if (unplayed) return { text: "need_each", at: unplayed.element };
    if (!draft.ended.reference) return { text: "need_longer" };
    return this.#sliders.map((slider) => slider.missing(draft)).find(Boolean) ?? null;
  }

  /** @param {Draft} draft */
  chosen(draft) {
    return this.#sliders.map((slider) => slider.chosen(draft));
  }

  silence() {
    this.#listened += this.#mixer.elapsed;
    this.#mixer.stop();
  }

  get #ready() {
    return this.#decoded === this.#screen.trial.token;
  }

  /** @param {number} index */
  #press(index) {
    const screen = this.#screen;
    if (screen.sending) return;
    if (!this.#ready) return screen.urge({ text: "need_clip" });
    if (!this.#mixer.seconds) return screen.view.complain("audio");
    if (index === this.#mixer.audible) {
      if (performance.now() - this.#pressedAt > DOUBLE_PRESS_MS) this.silence();
      return screen.render();
    }
    this.#pressedAt = performance.now();
    this.#mixer.play(index);
    screen.countPlay(this.#buttons[index].place);
    clearInterval(this.#ticker);
    this.#ticker = setInterval(() => this.#tick(), TICK_MS);
  }

  #tick() {
    const { elapsed, seconds, audible } = this.#mixer;
    if (audible < 0) clearInterval(this.#ticker);
    else if (this.#listened + elapsed >= seconds) this.#heardThrough();
    this.#screen.render();
  }

  /** The clips share one position, so the end is reached once for all of them. */
  #heardThrough() {
    if (!this.#screen.draft.ended.reference) this.#screen.edit({ ended: { reference: true } });
  }
}
