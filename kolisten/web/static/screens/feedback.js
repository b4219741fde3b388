// What follows an answer: the scores that were stored and, where the study reveals it, the sentence.
import { element, percent } from "../view.js";

/** @import { Feedback, Marks } from "../protocol.js" */
/** @import { View } from "../view.js" */

/**
 * @param {View} view
 * @param {string} part
 * @param {Marks | null} marks
 */
function showMarked(view, part, marks) {
  /** @param {string} text */
  const marked = (text) => {
    const run = element("mark", {}, text);
    run.dataset.spoken = view.text("difference"); // screen readers pass over <mark>, but read what CSS puts before it
    return run;
  };
  view.part(part).replaceChildren(...(marks ?? []).map(([text, differs]) => (differs ? marked(text) : text)));
  view.reveal(view.part(part).parentElement ?? part, marks);
}

/**
 * @param {View} view
 * @param {Feedback | null} feedback
 * @param {import("./trial.js").Chosen[]} chosen
 * @param {string} language the sentence's
 */
export function showFeedback(view, feedback, chosen, language) {
  view.say("verdict", !feedback ? "saved" : feedback.cer ? "saved_differs" : "saved_same");
  const rows = chosen.map(({ label, value }) =>
    element("div", {}, view.bind(element("dt"), label), view.bind(element("dd"), value)),
  );
  view.part("chosen").replaceChildren(...rows);
  view.reveal("revealed", feedback);
  if (feedback) {
    showMarked(view, "reference", feedback.reference);
    showMarked(view, "variant", feedback.variant);
    showMarked(view, "answer", feedback.heard);
    if (!feedback.heard.length) view.part("answer").append(view.say(element("span"), "empty_answer"));
    showMarked(view, "system", feedback.system ? [[feedback.system, false]] : null);
    for (const part of ["reference", "variant", "answer"]) view.part(part).lang = language;
    view.say("cer-name", `cer_name:${language}`);
    // The note is empty for a language that is scored only as it is written.
    view.reveal("as-written", view.say("cer-note", `cer_note:${language}`).textContent);
    view.part("cer").textContent = percent(feedback.cer);
    view.part("cer-raw").textContent = percent(feedback.cer_raw);
  }
  view.show("feedback", "next");
}

/**
 * The sentence may come again in another voice, so it does not stay in the page.
 * @param {View} view
 */
export function clearFeedback(view) {
  for (const part of ["reference", "variant", "answer", "system"]) view.part(part).replaceChildren();
}
