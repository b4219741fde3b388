// The end of a sitting, of a listener's part, or of the study.
import { element, percent } from "./view.js";

function paymentText({ complete, safe, code }, waitedLong) {
  if (!complete) return "paid_incomplete";
  if (!safe) return waitedLong ? "paid_delayed" : "paid_waiting";
  return code ? "paid_code" : "paid_done";
}

function showSystems(view, systems) {
  const row = ({ name, votes, score, cer }) =>
    element(
      "tr",
      {},
      element("th", { scope: "row" }, name),
      ...[votes, score.toFixed(1), percent(cer)].map((value) => element("td", {}, String(value))),
    );
  view.part("system-rows").replaceChildren(...systems.map(row));
  view.reveal("systems", systems.length);
}

function fill(view, part, text) {
  view.bind(part, () => text);
  view.reveal(part, text);
}

export function showEnding(view, { stage, votes, summary }, { paid, waitedLong }) {
  const finishedText = paid || summary?.can_go_on ? "finished_text" : "nothing_left";
  view.say("ending-title", `${stage}_title`);
  view.say("ending-text", summary ? finishedText : `${stage}_text`, { votes });
  const payment = paid && summary ? paymentText(summary, waitedLong) : null;
  view.say("payment", payment);
  fill(view, "code", summary?.code ?? "");
  fill(view, "proof", ["paid_incomplete", "paid_delayed"].includes(payment) ? summary.proof : "");
  view.part("return").href = summary?.url ?? "";
  view.reveal("return", summary?.url);
  showSystems(view, summary?.systems ?? []);
  view.reveal("more", stage === "break" || summary?.can_go_on);
  view.reveal("finish", stage === "break");
  if (view.screen !== "ending" || document.activeElement?.hidden) view.show("ending", "ending-title");
}

export function clearEnding(view) {
  showSystems(view, []);
}
