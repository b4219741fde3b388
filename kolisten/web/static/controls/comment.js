// An optional remark on the trial, for the organiser alone.
import { element } from "../view.js";
import { textBox } from "./text-box.js";

/** @import { Draft } from "../drafts.js" */

export class CommentBox {
  #screen;
  #box;

  /** @param {import("../screens/trial.js").TrialScreen} screen */
  constructor(screen) {
    this.#screen = screen;
    const { box, label } = textBox(screen, "comment", (comment) => screen.edit({ comment }));
    this.#box = Object.assign(box, { rows: 1, maxLength: screen.study.comment_limit });
    this.element = element("div", { className: "comment" }, label, box);
  }

  /**
   * @param {unknown} _trial
   * @param {Draft} draft
   */
  show(_trial, { comment }) {
    this.#box.value = comment;
  }

  render() {
    this.#box.readOnly = this.#screen.sending;
  }

  /** @param {Draft} draft */
  answer({ comment }) {
    return { comment: comment.trim() };
  }
}
