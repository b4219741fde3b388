// What a trial tells the listener: its instruction, and its sentence where the study shows it.
import { element, tested } from "../view.js";

export class Brief {
  #view;
  #instruction = tested("instruction", element("p", { className: "tip", dir: "auto" }));
  #sentence = tested("shown-text", element("p", { className: "sentence", dir: "auto" }));
  element = element("div", { id: "kolisten-brief", className: "brief" }, this.#instruction, this.#sentence);

  /** @param {import("../screens/trial.js").TrialScreen} screen */
  constructor({ view, study }) {
    this.#view = view;
    this.#sentence.lang = study.language;
  }

  /** @param {import("../protocol.js").Trial} trial */
  show({ instruction, text }) {
    const view = this.#view;
    view.bind(this.#instruction, () => (instruction ? view.text("instruction", { text: view.read(instruction) }) : ""));
    view.reveal(this.#instruction, instruction);
    this.#sentence.textContent = text || "";
    view.reveal(this.#sentence, text);
  }
}
