// The screen that opens each part with its instructions. The first one also says what is stored, and has the
// programme's consent, questions and sound check.
import { SoundCheck } from "../controls/sound-check.js";
import { outlivesPage } from "../memory.js";
import { element, radioButton } from "../view.js";
import { KINDS } from "./kinds.js";

/** @import { Greeting, Question, Study } from "../protocol.js" */
/** @import { Clips } from "../sound/clips.js" */
/** @import { Player } from "../sound/player.js" */
/** @import { View } from "../view.js" */

export class WelcomeScreen {
  #view;
  #greeting;
  #soundCheck;
  #checksSound = false;

  /**
   * @param {{ view: View, clips: Clips, player: Player }} tools
   * @param {Greeting} greeting
   */
  constructor(tools, greeting) {
    const { view } = tools;
    const { study, parts } = greeting;
    this.#view = view;
    this.#greeting = greeting;
    const usesMixer = study.sound_check && parts.some(({ trial }) => KINDS[trial].usesMixer);
    this.#soundCheck = new SoundCheck(tools, usesMixer);
    const answers = () => view.text(parts.some(({ dictates }) => dictates) ? "answers_typed" : "answers_chosen");
    view.say("stored", study.paid ? "stored_paid" : study.invited ? "stored_invited" : "stored", { answers });
    view.reveal("no-storage", !outlivesPage("key") && !study.paid && !study.invited);
    view.reveal("consent", study.consent);
    if (study.consent) view.quote("consent-text", study.consent);
    view.part("questions").append(...study.questions.map((question, index) => this.#question(question, index)));
  }

  get asksAnything() {
    const { consent, questions, sound_check } = this.#greeting.study;
    return Boolean(consent || questions.length || sound_check);
  }

  /** The clips that this screen plays. */
  get paths() {
    return this.#checksSound ? [this.#soundCheck.path] : [];
  }

  /**
   * The way into the programme.
   * @param {Study} part
   * @param {boolean} enrolled a listener who has enrolled is here only because the consent text has changed
   */
  admit(part, enrolled) {
    const view = this.#view;
    this.#checksSound = part.sound_check && !enrolled;
    view.reveal("questions", !enrolled);
    view.reveal("sound-check", this.#checksSound);
    view.reveal("consent-changed", enrolled);
    Object.assign(view.part("agree"), { checked: false });
    this.#show(part, true);
    if (this.#checksSound) this.#soundCheck.renew();
  }

  /**
   * A part's instructions alone.
   * @param {Study} part
   */
  introduce(part) {
    this.#checksSound = false;
    this.#show(part, false);
  }

  render() {
    this.#soundCheck.render();
  }

  /** What to send, for the server to say what is missing. Null after a wrong count of the beeps. */
  enrolment() {
    const view = this.#view;
    const { questions, consent_version } = this.#greeting.study;
    const passed = this.#checksSound ? this.#soundCheck.isPassed : null;
    if (passed === false) {
      this.#soundCheck.renew();
      view.complain("wrong_beeps");
      view.leadTo("beeps");
      return null;
    }
    this.#soundCheck.silence();
    const answers = questions.map((question, index) => [question.id, view.chosen(`question-${index}`)]);
    return {
      consent: view.part("agree").matches(":checked"),
      consent_version,
      answers: Object.fromEntries(answers.filter(([, chosen]) => chosen !== null)),
      sound_check: Boolean(passed),
    };
  }

  /**
   * @param {Study} part
   * @param {boolean} admits
   */
  #show(part, admits) {
    const view = this.#view;
    const { parts, programme } = this.#greeting;
    view.bind("title", () => part.title || view.text(`title_${part.dictates ? "dictation" : part.trial}`));
    view.say("duration", `duration_${part.trial}`, { ...part });
    view.say("programme", admits && parts.length > 1 && "programme", { ...programme, count: parts.length });
    view.part("steps").replaceChildren(...this.#steps(part));
    view.say("tip", part.dictates && `numbers_hint:${part.language}`);
    view.reveal("admission", admits);
    view.reveal("decline", admits && part.consent);
    view.show("welcome", "title");
  }

  /** @param {Study} part */
  #steps(part) {
    const view = this.#view;
    const { scales_asked, is_choice, practice, comments } = part;
    const kind = KINDS[part.trial];
    /** @param {(string | false)[]} keys */
    const items = (keys) => keys.filter(Boolean).map((key) => view.say(element("li"), key, { practice }));
    const key = kind.questionStep ?? (is_choice ? "step_choose" : "step_rate");
    const asking = scales_asked.map(({ question, low, high }) =>
      view.say(element("li"), key, { question: () => view.read(question), low, high }),
    );
    return [
      ...items(["step_listen", ...kind.steps(part)]),
      ...asking,
      ...items([comments && "step_comment", practice > 0 && "step_practice"]),
    ];
  }

  /**
   * @param {Question} question
   * @param {number} index
   */
  #question({ text, choices }, index) {
    const view = this.#view;
    const options = choices.map((label, value) =>
      radioButton(`question-${index}`, value, view.quote(element("span"), label)),
    );
    const legend = view.quote(element("legend"), text);
    return element("fieldset", {}, legend, element("div", { className: "choices" }, ...options));
  }
}
