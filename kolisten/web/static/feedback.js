// What follows a vote.
import { element, percent } from "./view.js";

function mark(view, part, runs) {
  const marked = (text) => {
    const run = element("mark", {}, text);
    run.dataset.spoken = view.text("difference"); // screen readers pass over <mark>, but read what CSS puts before it
    return run;
  };
  view.part(part).replaceChildren(...runs.map(([text, differs]) => (differs ? marked(text) : text)));
  view.reveal(part, runs.length);
}

export function showFeedback(view, feedback) {
  view.say("verdict", !feedback ? "saved" : feedback.cer ? "saved_differs" : "saved_same");
  view.reveal("comparison", feedback);
  if (feedback) {
    mark(view, "reference", feedback.reference);
    mark(view, "variant", feedback.variant ?? []);
    mark(view, "answer", feedback.heard.length ? feedback.heard : [[view.text("empty_answer"), false]]);
    mark(view, "system", feedback.system ? [[feedback.system, false]] : []);
    view.reveal("variant-label", feedback.variant);
    view.reveal("system-label", feedback.system);
    view.part("cer").textContent = percent(feedback.cer);
    view.part("cer-raw").textContent = percent(feedback.cer_raw);
  }
  view.show("feedback", "next");
}

// The sentence may come again in another voice, so it does not stay in the page.
export function clearFeedback(view) {
  for (const part of ["reference", "variant", "answer", "system"]) view.part(part).replaceChildren();
}
