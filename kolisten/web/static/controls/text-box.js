// A box for one line of the listener's own words, in which Enter submits.
import { element } from "../view.js";

/**
 * @param {import("../screens/trial.js").TrialScreen} screen
 * @param {string} name its test id; the text of its label is NAME_label
 * @param {(text: string) => void} onInput
 */
export function textBox(screen, name, onInput) {
  const box = element("textarea", { id: `kolisten-${name}`, dir: "auto" });
  box.dataset.testid = name;
  box.oninput = () => {
    screen.view.retract("too_long");
    // Half of an emoji cannot be stored.
    onInput(box.value.replace(/\p{Surrogate}/gu, "\uFFFD"));
  };
  box.onkeydown = (event) => {
    // While a Korean syllable is being composed, Enter only ends it.
    if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
    event.preventDefault();
    screen.submit();
  };
  // A phone's keyboard sends Enter as a line break, without a key code.
  box.onbeforeinput = (event) => {
    if (event.inputType === "insertLineBreak") event.preventDefault();
  };
  return { box, label: screen.view.say(element("label", { htmlFor: box.id }), `${name}_label`) };
}
