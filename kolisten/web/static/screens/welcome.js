// The welcome screen, with the study's consent, questions and sound check where it has them.
import { outlivesPage } from "../memory.js";
import { element } from "../view.js";

/** @import { Question, Study } from "../protocol.js" */
/** @import { Clips } from "../sound/clips.js" */
/** @import { Player } from "../sound/player.js" */
/** @import { View } from "../view.js" */

const BEEP_COUNTS = [2, 3, 4, 5];

/**
 * @param {string} group
 * @param {number} value
 * @param {Node | string} label
 */
function choice(group, value, label) {
  const input = element("input", { type: "radio", name: group, value: String(value) });
  return element("label", { className: "check" }, input, label);
}

export class WelcomeScreen {
  #view;
  #study;
  #clips;
  #checksSound = false;
  #beeps = 0;
  #beepsPlayed = false;

  /** @param {{ view: View, study: Study, clips: Clips, player: Player }} parts */
  constructor({ view, study, clips, player }) {
    this.#view = view;
    this.#study = study;
    this.#clips = clips;
    view.bind("title", () => study.title || view.text(`title_${study.dictates ? "dictation" : study.trial}`));
    view.say("duration", `duration_${study.trial}`, { ...study });
    view.part("steps").replaceChildren(...this.#steps());
    view.reveal("tip", study.dictates);
    const answers = () => view.text(study.dictates ? "answers_typed" : "answers_chosen");
    view.say("stored", study.paid ? "stored_paid" : study.invited ? "stored_invited" : "stored", { answers });
    view.reveal("no-storage", !outlivesPage("key") && !study.paid && !study.invited);
    view.reveal("consent", study.consent);
    view.reveal("decline", study.consent);
    if (study.consent) view.quote("consent-text", study.consent);
    view.part("questions").append(...study.questions.map((question, index) => this.#question(question, index)));
    view.part("beeps").onclick = () => {
      const { url } = clips.get(`beeps/${this.#beeps}`);
      if (!url) return view.flash("beeps");
      this.#beepsPlayed = true;
      player.play(url).catch((error) => error.name === "AbortError" || view.complain("sound_check"));
      view.flash("beeps");
    };
  }

  get asksAnything() {
    return Boolean(this.#study.consent || this.#study.questions.length || this.#study.sound_check);
  }

  /** The clips that this screen plays. */
  get paths() {
    return this.#checksSound ? [`beeps/${this.#beeps}`] : [];
  }

  /** @param {boolean} enrolled a listener who has enrolled is here only because the consent text has changed */
  show(enrolled) {
    const view = this.#view;
    this.#checksSound = this.#study.sound_check && !enrolled;
    view.reveal("questions", !enrolled);
    view.reveal("sound-check", this.#checksSound);
    view.reveal("consent-changed", enrolled);
    Object.assign(view.part("agree"), { checked: false });
    view.show("welcome", "title");
    if (this.#checksSound) this.#newBeeps();
  }

  render() {
    const ready = this.paths.every((path) => this.#clips.get(path).url);
    this.#view.say("beeps", ready ? "play_beeps" : "loading");
    this.#view.allow("beeps", ready);
  }

  /** What to send, for the server to say what is missing. Null after a wrong count of the beeps. */
  enrolment() {
    const counted = this.#beepsPlayed ? this.#chosen("beeps") : null;
    if (this.#checksSound && counted !== null && counted !== this.#beeps) {
      // Other beeps, so that trying each answer in turn does not work.
      this.#newBeeps();
      this.#view.complain("wrong_beeps");
      this.#view.leadTo("beeps");
      return null;
    }
    const answers = this.#study.questions.map((question, index) => [question.id, this.#chosen(`question-${index}`)]);
    return {
      consent: this.#view.part("agree").matches(":checked"),
      consent_version: this.#study.consent_version,
      answers: Object.fromEntries(answers.filter(([, chosen]) => chosen !== null)),
      sound_check: counted === this.#beeps,
    };
  }

  #steps() {
    const view = this.#view;
    const { trial, has_reference, dictates, is_choice, scales_asked } = this.#study;
    const hearing = trial === "rating" ? has_reference && "step_reference" : `step_${trial}`;
    const steps = ["step_listen", hearing, dictates && "typing_hint"].filter(Boolean);
    const asking = scales_asked.map(({ question, low, high }) =>
      view.say(element("li"), is_choice ? "step_choose" : "step_rate", {
        question: () => view.read(question),
        low,
        high,
      }),
    );
    return [...steps.map((key) => view.say(element("li"), key)), ...asking];
  }

  /**
   * @param {Question} question
   * @param {number} index
   */
  #question({ text, choices }, index) {
    const view = this.#view;
    const options = choices.map((label, value) =>
      choice(`question-${index}`, value, view.quote(element("span"), label)),
    );
    const legend = view.quote(element("legend"), text);
    return element("fieldset", {}, legend, element("div", { className: "choices" }, ...options));
  }

  /** @param {string} group */
  #chosen(group) {
    const input = this.#view.root.querySelector(`input[name="${group}"]:checked`);
    return input && Number(input.getAttribute("value"));
  }

  #newBeeps() {
    this.#beeps = BEEP_COUNTS[Math.floor(Math.random() * BEEP_COUNTS.length)];
    this.#beepsPlayed = false;
    this.#view
      .part("beep-counts")
      .replaceChildren(...BEEP_COUNTS.map((count) => choice("beeps", count, String(count))));
    this.#clips.keep(this.paths);
    this.render();
  }
}
