// @ts-check
// The state of each study behind the link: open or closed, why, and how far along it is.
import { element, tested } from "../view.js";
import { language, part, text, write } from "./words.js";

/**
 * @typedef {object} StudyState
 * @property {string} id
 * @property {string} name
 * @property {boolean} closed
 * @property {string} cause
 * @property {number} done
 * @property {number | null} goal
 * @property {string} unit
 * @property {number} listeners
 * @property {number} votes
 * @property {string[]} retired
 * @property {boolean} can_reopen
 */
/** @typedef {{ choose: (id: string) => void, reopen: (id: string) => void }} Actions */

/** @type {Map<string, Row>} */
const rows = new Map();

/** @param {StudyState} state */
function progressOf({ done, goal, unit, listeners, votes, retired }) {
  const counts = Object.fromEntries(
    Object.entries({ done, goal, listeners, votes }).map(([name, count]) => [
      name,
      `${count?.toLocaleString(language)}`,
    ]),
  );
  const gone = retired.length ? ` ${text("retired", { systems: retired.join(", ") })}` : "";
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
  render(state, chosen) {
    write(this.#tab, state.name);
    this.#tab.hidden = chosen === null;
    this.#tab.setAttribute("aria-pressed", String(chosen));
    write(this.#state, text(state.closed ? `closed_${state.cause}` : "open"));
    write(this.#progress, progressOf(state));
    Object.assign(this.#bar, { hidden: !state.goal, max: state.goal || 1, value: state.done });
    this.#bar.setAttribute("aria-hidden", "true"); // the words say the same
    write(this.#reopen, text(state.closed ? "reopen" : "bring_back"));
    this.#reopen.hidden = !state.can_reopen;
    this.element.classList.toggle("closed", state.closed);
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
