// The box in which the listener types what they heard.

/** @import { Draft } from "../drafts.js" */

export class Dictation {
  #screen;
  #box;
  #nothing;

  /** @param {import("../screens/trial.js").TrialScreen} screen */
  constructor(screen) {
    const { view } = screen;
    this.#screen = screen;
    this.element = view.part("dictation");
    view.reveal(this.element, true);
    this.#box = /** @type {HTMLTextAreaElement} */ (view.part("heard"));
    this.#nothing = /** @type {HTMLInputElement} */ (view.part("nothing"));
    this.#box.oninput = () => {
      view.retract("too_long");
      screen.edit({ heard: this.#box.value, nothing: false });
    };
    this.#box.onkeydown = (event) => {
      // While a Korean syllable is being composed, Enter only ends it.
      if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      screen.submit();
    };
    // A phone's keyboard sends Enter as a line break, without a key code.
    this.#box.onbeforeinput = (event) => {
      if (event.inputType === "insertLineBreak") event.preventDefault();
    };
    this.#nothing.onchange = () => screen.edit({ nothing: this.#nothing.checked });
  }

  /**
   * @param {unknown} _trial
   * @param {Draft} draft
   */
  show(_trial, { heard }) {
    this.#box.value = heard;
  }

  /** @param {Draft} draft */
  render({ heard, nothing }) {
    const { view, study, sending } = this.#screen;
    const limit = study.answer_limit;
    this.#box.readOnly = sending;
    this.#box.classList.toggle("unused", nothing);
    this.#nothing.checked = nothing;
    view.say("hint", [...heard].length > limit ? "error_too_long" : /\p{Nd}/u.test(heard) && "digits_hint", { limit });
  }

  /** @param {Draft} draft */
  missing({ heard, nothing }) {
    return nothing || heard.trim() ? null : { text: "need_text", at: this.#box };
  }
}
