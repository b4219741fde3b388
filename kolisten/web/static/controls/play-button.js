// A button that plays a clip, and shows how far it has got and whether the clip has been heard.
import { element, tested } from "../view.js";

export class PlayButton {
  label = element("span");
  count = element("span", { className: "count" });
  #view;
  #bar = element("span", { className: "played" });
  #mark = element("span", { className: "heard" });

  /**
   * @param {import("../view.js").View} view
   * @param {import("../drafts.js").Place} place
   * @param {string} testId
   * @param {() => void} onPress
   */
  constructor(view, place, testId, onPress) {
    this.place = place;
    this.#view = view;
    this.label.id = `kolisten-clip-${place}`;
    const properties = { className: "play", onclick: onPress };
    this.element = tested(testId, element("button", properties, this.#bar, this.label, this.count, this.#mark));
    this.element.setAttribute("aria-describedby", "kolisten-skipped kolisten-position kolisten-brief");
    // Keeps the focus, and so a phone's keyboard, in the text box.
    this.element.onmousedown = (event) => event.preventDefault();
    this.#mark.append(view.say(element("span", { className: "spoken" }), "heard_mark"));
  }

  /** @param {{ allowed: boolean, playing: boolean, progress: number, heard: boolean }} state */
  render({ allowed, playing, progress, heard }) {
    this.#view.allow(this.element, allowed);
    this.element.classList.toggle("playing", playing);
    this.#bar.style.width = `${100 * progress}%`;
    this.#mark.hidden = !heard;
  }
}
