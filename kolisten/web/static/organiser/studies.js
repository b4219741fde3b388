// The state of each study behind the link: open or closed, why, and how far along it is.
import { element, tested } from "../view.js";
import { language, part, text, write } from "./words.js";

/**
 * @typedef {object} StudyStatus
 * @property {boolean} closed
 * @property {string} cause
 * @property {number} done
 * @property {number | null} goal
 * @property {string} unit
 * @property {number} listeners
 * @property {number} votes
 * @property {string[]} retired
 */
/** @typedef {{ id: string, name: string, status: StudyStatus, can_reopen: boolean }} StudyState */
/** @typedef {{ choose: (id: string) => void, reopen: (id: string) => void }} Actions */

/** @type {Map<string, Row>} */
const rows = new Map();

/** @param {StudyStatus} status */
function progressOf({ done, goal, unit, listeners, votes, retired }) {
  const counts = Object.fromEntries(
    Object.entries({ done, goal, listeners, votes }).map(([name, count]) => [
      name,
      `${count?.toLocaleString(language)}`,
    ]),
  );
  const gone = retired.length ? ` ${text("retired", { systems: retired.sort().join(", ") })}` : "";
  return text(goal ? `progress_${unit}` : "progress", counts) + gone;
}

class Row {
  #tab = element("button", { type: "button" });
  #state = element("b");
  #progress = element("span");
  #bar = element("progress");
  #reopen = tested("reopen", element("button", { type: "button" }));
  #words = element("p", {}, this.#state, " ", this.#progress, this.#bar);
  element = tested("study", element("li", {}, this.#tab, this.#words, this.#reopen));

  /**
   * @param {string} id
   * @param {Actions} actions
   */
  constructor(id, { choose, reopen }) {
    this.#tab.onclick = () => choose(id);
    this.#reopen.onclick = () => reopen(id);
  }

  /**
   * @param {StudyState} state
   * @param {boolean | null} chosen null where there is no other study to choose
   */
  render({ name, status, can_reopen }, chosen) {
    write(this.#tab, name);
    this.#tab.hidden = chosen === null;
    this.#tab.setAttribute("aria-pressed", String(chosen));
    write(this.#state, text(status.closed ? `closed_${status.cause}` : "open"));
    write(this.#progress, progressOf(status));
    Object.assign(this.#bar, { hidden: !status.goal, max: status.goal || 1, value: status.done });
    this.#bar.setAttribute("aria-hidden", "true"); // the words say the same
    write(this.#reopen, text(status.closed ? "reopen" : "bring_back"));
    this.#reopen.hidden = !can_reopen;
    this.element.classList.toggle("closed", status.closed);
  }
}

/**
 * @param {StudyState[]} states
 * @param {string} chosen the study whose results are shown
 * @param {Actions} actions
 */
export function showStudies(states, chosen, actions) {
  if (states.map(({ id }) => id).join() !== [...rows.keys()].join()) {
    rows.clear();
    for (const { id } of states) rows.set(id, new Row(id, actions));
    part("studies").replaceChildren(...[...rows.values()].map((row) => row.element));
  }
  for (const state of states) rows.get(state.id)?.render(state, states.length > 1 ? state.id === chosen : null);
}
