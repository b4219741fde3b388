// The end of a sitting, of a listener's part, or of the study.
import { element, percent } from "../view.js";

/** @import { Summary } from "../protocol.js" */
/** @import { View } from "../view.js" */

/**
 * @param {Summary} summary
 * @param {boolean} waitedLong
 */
function paymentText({ complete, shortfall, safe, code }, waitedLong) {
  if (!complete) return `paid_${shortfall || "skipped"}`;
  if (!safe) return waitedLong ? "paid_delayed" : "paid_waiting";
  return code ? "paid_code" : "paid_done";
}

/**
 * @param {View} view
 * @param {Summary["systems"]} systems
 */
export function showSystems(view, systems) {
  const rows = systems.map(({ name, votes, score, cer }) => {
    const cells = [String(votes), score?.toFixed(1) ?? "–", percent(cer)].map((text) => element("td", {}, text));
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  });
  view.part("system-rows").replaceChildren(...rows);
  view.reveal("systems", systems.length);
}

/**
 * @param {View} view
 * @param {{ stage: string, votes?: number, summary?: Summary }} state
 * @param {{ paid: boolean, leaderboard: boolean, waitedLong?: boolean }} options
 */
export function showEnding(view, { stage, votes, summary }, { paid, leaderboard, waitedLong = false }) {
  const finishedText =
    paid || summary?.can_go_on || summary?.shortfall === "stopped" ? "finished_text" : "nothing_left";
  view.say("ending-title", `${stage}_title`);
  view.say("ending-text", summary ? finishedText : `${stage}_text`, { votes });
  view.say("payment", paid && (summary ? paymentText(summary, waitedLong) : "paid_return"));
  const needsProof = paid && summary && (!summary.complete || (!summary.safe && waitedLong));
  for (const [part, text] of Object.entries({ code: summary?.code, proof: needsProof && summary.proof })) {
    view.bind(part, () => text || "");
    view.reveal(part, text);
  }
  view.part("return").setAttribute("href", summary?.url ?? "");
  view.reveal("return", summary?.url);
  showSystems(view, summary?.systems ?? []);
  view.reveal("more", stage === "break" || summary?.can_go_on);
  view.reveal("finish", stage === "break");
  view.reveal("reconsider", stage === "declined");
  view.bind("leaderboard", () => {
    view.part("leaderboard").setAttribute("href", `leaderboard?language=${view.language}`);
    return view.text("leaderboard");
  });
  view.reveal("leaderboard", leaderboard && (summary || stage === "closed"));
  // A paid listener's page is filled in again while it waits, which must not move their focus.
  if (view.screen !== "ending" || view.part("ending").dataset.stage !== stage) view.show("ending", "ending-title");
  view.part("ending").dataset.stage = stage;
}
