// The box in which the listener types what they heard, and the offer to mend a slip in it.
import { findFix } from "../typing.js";
import { checkbox, element, tested } from "../view.js";
import { textBox } from "./text-box.js";

/** @import { Draft } from "../drafts.js" */
/** @import { Fix } from "../typing.js" */

// A phone's or a browser's corrections would be scored as what the listener heard.
const UNAIDED = {
  autocomplete: "off",
  autocorrect: "off",
  autocapitalize: "off",
  spellcheck: "false",
  writingsuggestions: "false",
  "data-gramm": "false",
};

export class Dictation {
  #screen;
  #box;
  #nothing;
  #hint = tested("hint", element("p", { id: "kolisten-hint", className: "hint" }));
  #slip = element("p", { id: "kolisten-slip" });
  #mended = element("p", { id: "kolisten-mended", className: "mended" });
  #accept = tested("fix", element("button", { onclick: () => this.#mend() }));
  #offer;
  /** @type {Fix | null} */
  #fix = null;
  #reviewed = ""; // the listener has seen what was offered for this text

  /** @param {import("../screens/trial.js").TrialScreen} screen */
  constructor(screen) {
    const { view, study } = screen;
    this.#screen = screen;
    const { box, label } = textBox(screen, "heard", (heard) => {
      this.#fix = null;
      screen.edit({ heard, nothing: false });
    });
    this.#box = Object.assign(box, { lang: study.language, rows: 2, enterKeyHint: "next" });
    for (const [name, value] of Object.entries(UNAIDED)) box.setAttribute(name, value);
    box.setAttribute("aria-describedby", this.#hint.id);
    this.#hint.setAttribute("role", "status");
    this.#mended.lang = study.language;
    const decline = view.say(element("p", { id: "kolisten-decline", className: "small" }), "fix_decline");
    this.#accept.setAttribute("aria-describedby", `${this.#slip.id} ${this.#mended.id} ${decline.id}`);
    const offer = element("div", { className: "offer" }, this.#slip, this.#mended, this.#accept, decline);
    this.#offer = tested("offer", offer);
    const nothing = checkbox(view, "nothing", (checked) => screen.edit({ nothing: checked }));
    this.#nothing = nothing.input;
    this.element = element("div", {}, label, box, this.#hint, offer, nothing.label);
  }

  /**
   * @param {unknown} _trial
   * @param {Draft} draft
   */
  show(_trial, { heard }) {
    this.#box.value = heard;
    this.#fix = null;
    this.#reviewed = "";
  }

  /** @param {Draft} draft */
  render({ heard, nothing }) {
    const { view, study, sending } = this.#screen;
    const limit = study.answer_limit;
    this.#box.readOnly = sending;
    this.#box.classList.toggle("unused", nothing);
    this.#nothing.checked = nothing;
    const hint =
      [...heard].length > limit ? "error_too_long" : /\p{Nd}/u.test(heard) && `digits_hint:${study.language}`;
    view.say(this.#hint, hint, { limit });
    const fix = nothing ? null : this.#fix;
    view.reveal(this.#offer, fix);
    view.say(this.#slip, fix && `slip_${fix.cause}`);
    view.say(this.#accept, fix?.text ? "fix" : "fix_nothing");
    view.bind(this.#mended, () => fix?.text ?? "");
  }

  /** @param {Draft} draft */
  missing({ heard, nothing }) {
    return nothing || heard.trim() ? null : { text: "need_text", at: this.#box };
  }

  /** @param {Draft} draft */
  async doubt({ heard, nothing }) {
    if (nothing || heard === this.#reviewed) return null;
    this.#reviewed = heard;
    this.#fix = await findFix(heard, this.#screen.study.language);
    return this.#fix && this.#accept;
  }

  /** @param {Draft} draft */
  answer({ heard, nothing }) {
    return { heard: nothing ? "" : heard };
  }

  /** The sentence may come again in another voice, so it does not stay in the page. */
  clear() {
    this.#box.value = "";
    this.#fix = null;
  }

  #mend() {
    if (!this.#fix || this.#screen.sending) return;
    const heard = this.#fix.text;
    this.#fix = null;
    this.#box.value = this.#reviewed = heard;
    this.#screen.edit({ heard, nothing: !heard });
    this.#screen.view.leadTo("submit");
  }
}
