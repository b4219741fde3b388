// The welcome screen, with the study's consent, questions and sound check where it has them.
import { outlivesPage } from "./memory.js";
import { element } from "./view.js";

const BEEP_COUNTS = [2, 3, 4, 5];

function choice(group, value, label) {
  const input = element("input", { type: "radio", name: group, value });
  return element("label", { className: "check" }, input, label);
}

export class WelcomeScreen {
  #view;
  #player;
  #study;
  #beeps = 0;
  #beepsPlayed = false;

  constructor(view, player, study) {
    this.#view = view;
    this.#player = player;
    this.#study = study;
    view.bind("title", () => study.title || view.text("title"));
    view.say("duration", "duration", study);
    view.say("stored", study.paid ? "stored_paid" : "stored");
    view.reveal("no-storage", !outlivesPage("key") && !study.paid);
    view.reveal("consent", study.consent);
    if (study.consent) view.quote("consent-text", study.consent);
    view.part("questions").replaceChildren(...study.questions.map((question, index) => this.#question(question, index)));
    view.reveal("sound-check", study.sound_check);
    view.part("beep-counts").replaceChildren(...BEEP_COUNTS.map((count) => choice("beeps", count, String(count))));
    view.part("beeps").onclick = async () => {
      if (!player.ready) return;
      this.#beepsPlayed = true;
      await player.play().catch(() => view.complain("sound_check"));
    };
  }

  get asksAnything() {
    return Boolean(this.#study.consent || this.#study.questions.length || this.#study.sound_check);
  }

  show() {
    this.#view.show("welcome", "title");
    if (this.#study.sound_check) this.#newBeeps();
  }

  // The server says what is missing. A wrong count brings other beeps, so that guessing does not pay.
  enrolment() {
    const answers = this.#study.questions.map((question, index) => [question.id, this.#chosen(`question-${index}`)]);
    const heardBeeps = this.#beepsPlayed && this.#chosen("beeps") === this.#beeps;
    if (this.#study.sound_check && !heardBeeps) this.#newBeeps();
    return {
      consent: this.#view.part("agree").checked,
      answers: Object.fromEntries(answers.filter(([, chosen]) => chosen !== null)),
      sound_check: heardBeeps,
    };
  }

  #question({ text, choices }, index) {
    const quoted = (tag, wording) => this.#view.quote(element(tag), wording);
    const options = choices.map((wording, value) => choice(`question-${index}`, value, quoted("span", wording)));
    return element("fieldset", {}, quoted("legend", text), element("div", { className: "choices" }, ...options));
  }

  #chosen(group) {
    const input = this.#view.root.querySelector(`input[name="${group}"]:checked`);
    return input && Number(input.value);
  }

  async #newBeeps() {
    this.#beeps = BEEP_COUNTS[Math.floor(Math.random() * BEEP_COUNTS.length)];
    this.#beepsPlayed = false;
    this.#view.allow("beeps", false);
    await this.#player.load([`beeps/${this.#beeps}`]);
    this.#view.allow("beeps", true);
  }
}
