// Eleven score buttons with labelled ends, none chosen at first.
import { element } from "./view.js";

const STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };

export class Scale {
  constructor(view, name, testId, { onChoose, onConfirm }) {
    const end = (side) => view.say(element("span", { id: `kolisten-${side}-${name}` }), `${side}_${name}`);
    const [low, high] = [end("low"), end("high")];
    this.buttons = Array.from({ length: 11 }, (_, score) => {
      const button = element("button", { type: "button", onclick: () => onChoose(score) }, String(score));
      button.dataset.testid = `${testId}-${score}`;
      button.onkeydown = (event) => {
        if (event.ctrlKey || event.altKey || event.metaKey) return;
        const target = /^\d$/.test(event.key) ? Number(event.key) : score + STEPS[event.key];
        if (this.buttons[target]) {
          this.buttons[target].focus();
          onChoose(target);
        } else if (event.key === "Enter" && button.getAttribute("aria-pressed") === "true" && !event.repeat) {
          onConfirm();
        } else return;
        event.preventDefault();
      };
      return button;
    });
    this.buttons[0].setAttribute("aria-describedby", low.id);
    this.buttons[10].setAttribute("aria-describedby", high.id);
    this.element = element(
      "fieldset",
      { className: "scale" },
      view.say(element("legend"), `scale_${name}`),
      element("p", { className: "end low" }, element("b", {}, "0 "), low),
      element("div", { className: "scores" }, ...this.buttons),
      element("p", { className: "end high" }, element("b", {}, "10 "), high),
    );
  }

  show(chosen) {
    this.buttons.forEach((button, score) => button.setAttribute("aria-pressed", String(score === chosen)));
  }
}
