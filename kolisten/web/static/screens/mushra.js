// A MUSHRA trial: an open reference, and a play button and a slider for each clip. Only the slider of the clip that
// was played last can move (ITU-R BS.1534-3, 5.4).
import { PlayButton } from "../controls/play-button.js";
import { Slider } from "../controls/slider.js";
import { Timeline } from "../controls/timeline.js";
import { recall, remember } from "../memory.js";
import { Mixer } from "../sound/mixer.js";
import { DOUBLE_PRESS_MS } from "../stray.js";
import { checkbox, element, tested } from "../view.js";

/** @import { Draft } from "../drafts.js" */
/** @import { Trial } from "../protocol.js" */
/** @import { Kind, TrialScreen } from "./trial.js" */

/** @type {Kind} */
export const mushra = { controls: (screen) => [new Mushra(screen)], steps: () => ["step_mushra"], usesMixer: true };

class Mushra {
  #screen;
  #mixer = new Mixer();
  #timeline;
  #rows = element("div");
  #stop = tested("silence", element("button", { className: "silence", onclick: () => this.#stopSound() }));
  /** @type {PlayButton[]} the reference's, and then each clip's */
  #buttons;
  /** @type {Slider[]} */
  #sliders = [];
  #decoding = ""; // the token of the trial whose clips were last handed to the mixer
  #decoded = "";
  #pressedAt = 0;

  /** @param {TrialScreen} screen */
  constructor(screen) {
    this.#screen = screen;
    const { view } = screen;
    const { question, labels } = screen.study.scales_asked[0];
    const reference = new PlayButton(view, "reference", "play-reference", () => this.#press(0));
    view.say(reference.label, "clip_reference");
    reference.count.append(element("kbd", {}, "R"));
    reference.element.setAttribute("aria-keyshortcuts", "R");
    this.#stop.setAttribute("aria-keyshortcuts", "Escape");
    this.#buttons = [reference];
    const loop = checkbox(view, "loop", (checked) => {
      this.#mixer.loops = checked;
      remember("loop", checked);
    });
    this.#mixer.loops = loop.input.checked = recall("loop") ?? true;
    this.#mixer.onEnded = () => this.#heardThrough();
    this.#mixer.onChange = () => {
      if (this.#mixer.sounded >= this.#mixer.seconds) this.#heardThrough();
      screen.render();
    };
    this.#timeline = new Timeline(screen, this.#mixer);
    const bands = element("div", { className: "bands" }, ...labels.map((label) => view.quote(element("span"), label)));
    const transport = [reference.element, this.#stop, loop.label, this.#timeline.element, bands];
    this.element = element(
      "fieldset",
      { className: "mushra" },
      view.quote(element("legend"), question),
      element("div", { className: "transport" }, ...transport),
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
    this.#timeline.reset();
    const buttons = clips.map((_, place) => {
      const button = new PlayButton(screen.view, place, `play-${place}`, () => this.#press(place + 1));
      screen.view.say(button.label, "clip_numbered", { number: place + 1 });
      return button;
    });
    this.#sliders = buttons.map((button, place) => new Slider(screen, place, button.element));
    this.#buttons = [this.#buttons[0], ...buttons];
    this.#rows.replaceChildren(
      ...buttons.map((button, place) =>
        element("div", { className: "row" }, button.element, this.#sliders[place].element),
      ),
    );
  }

  /** @param {Draft} draft */
  render(draft) {
    const { view } = this.#screen;
    const { position, seconds, audible } = this.#mixer;
    for (const [index, button] of this.#buttons.entries()) {
      const playing = index === audible;
      const progress = playing ? position / seconds : 0;
      button.render({ allowed: this.#ready, playing, progress, heard: Boolean(draft.plays[button.place]) });
      button.element.setAttribute("aria-pressed", String(playing));
    }
    view.bind(this.#stop, () => {
      const name = audible > 0 ? view.text("clip_numbered", { number: audible }) : view.text("clip_reference");
      this.#stop.setAttribute("aria-label", audible < 0 ? view.text("silence") : view.text("silence_clip", { name }));
      return audible < 0 ? view.text("silence") : name;
    });
    view.allow(this.#stop, audible >= 0);
    if (this.#ready) this.#timeline.render();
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

  /** @param {KeyboardEvent} event */
  takeKey({ code, key, repeat }) {
    // By its place on the keyboard too, since a Korean layout calls that key ㄱ.
    const isReference = code === "KeyR" || key === "r";
    if (isReference && !repeat) this.#press(0);
    if (key === "Escape") this.#stopSound();
    return isReference || key === "Escape";
  }

  silence() {
    this.#mixer.stop();
  }

  get #ready() {
    return this.#decoded === this.#screen.trial.token;
  }

  #stopSound() {
    this.silence();
    this.#screen.render();
  }

  /** @param {number} index */
  #press(index) {
    const screen = this.#screen;
    if (screen.sending) return;
    if (!this.#ready) return screen.urge({ text: "need_clip" });
    if (!this.#mixer.seconds) return screen.view.complain("audio");
    if (index === this.#mixer.audible) {
      if (performance.now() - this.#pressedAt > DOUBLE_PRESS_MS) this.#stopSound();
      return;
    }
    this.#pressedAt = performance.now();
    this.#mixer.play(index);
    for (const [place, slider] of this.#sliders.entries()) slider.isOpen = place === index - 1;
    // The arrow keys then belong to this clip. The reference leaves the focus, so that Space comes back to the clip.
    if (index && !this.#sliders[index - 1].hasFocus) this.#buttons[index].element.focus({ preventScroll: true });
    screen.countPlay(this.#buttons[index].place);
  }

  /** The clips share one position, so the end is reached once for all of them. */
  #heardThrough() {
    if (!this.#screen.draft.ended.reference) this.#screen.edit({ ended: { reference: true } });
  }
}
