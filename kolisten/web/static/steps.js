// Runs the listener's steps one at a time, and shows a refusal together with its way out.
import { Refusal } from "./http.js";
import { forget } from "./memory.js";

/** @import { Recovery, Values, View } from "./view.js" */

export class Steps {
  /** @type {Values} what the refusals' texts may mention */
  values = {};
  /** @type {Record<string, Recovery | undefined>} by the code of the refusal */
  recoveries = { changed: { label: "reload", action: () => location.reload() } };
  #view;
  #busy = false;

  /** @param {View} view */
  constructor(view) {
    this.#view = view;
    const startAnew = () => {
      forget("key");
      location.reload();
    };
    // A link that names its listener would only lead back to the same pseudonym.
    if (!location.search) this.recoveries.withdrawn = { label: "start_anew", action: startAnew };
  }

  /**
   * After a refusal the screen stays as it is, typing included.
   * @param {() => unknown} step
   */
  async run(step) {
    if (this.#busy) return;
    this.#busy = true;
    try {
      await step();
    } catch (error) {
      this.explain(error);
    } finally {
      this.#busy = false;
    }
  }

  /**
   * Makes a button run a step, and look busy until the step ends.
   * @param {string} part
   * @param {() => unknown} step
   */
  onPress(part, step) {
    const button = this.#view.part(part);
    button.onclick = async () => {
      if (this.#busy) return this.#view.flash(button);
      button.setAttribute("aria-busy", "true");
      await this.run(step);
      button.removeAttribute("aria-busy");
    };
  }

  /** @param {unknown} error */
  explain(error) {
    if (!(error instanceof Refusal)) throw error;
    this.#view.reveal("loading", false);
    this.#view.complain(error.code, { ...this.values, message: error.message }, this.recoveries[error.code]);
    this.#view.flash("problem");
  }
}
