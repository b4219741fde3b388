// What a listener has done in an open trial, kept in the browser so that a reload loses nothing.
import { forget, namesUnder, recall, remember } from "./memory.js";

/** @import { Trial } from "./protocol.js" */
/** @typedef {number | "reference"} Place a clip's place in its trial */
/**
 * @typedef {object} Draft
 * @property {string} heard
 * @property {boolean} nothing the listener understood nothing
 * @property {(number | null)[]} scores one for each scale or slider; null or absent until it is chosen
 * @property {string} form the version of the question that the scores answer
 * @property {Partial<Record<Place, number>>} plays
 * @property {Partial<Record<Place, boolean>>} ended
 * @property {number} seconds
 */
/** @typedef {Omit<Draft, "plays" | "ended"> & { trial: string, plays: number, ended: boolean }} FirstReleaseDraft */

export class Drafts {
  #folder;
  #form;

  /**
   * @param {string} owner the study and the listener
   * @param {string} form
   */
  constructor(owner, form) {
    // Each trial has an entry of its own, so that a tab left on an earlier trial cannot overwrite a later draft.
    this.#folder = `drafts:${owner}:`;
    this.#form = form;
    /** @type {FirstReleaseDraft | null} */
    const old = recall(`draft:${owner}`);
    if (old) this.save(old.trial, { ...old, form, plays: { 0: old.plays }, ended: { 0: old.ended } });
    forget(`draft:${owner}`);
  }

  /**
   * @param {Trial} trial
   * @returns {Draft}
   */
  open({ token, plays }) {
    const saved = this.saved(token);
    const scores = (saved.form === this.#form && saved.scores) || [];
    const counts = { ...saved.plays };
    for (const [place, counted] of plays.entries()) counts[place] = Math.max(counted, counts[place] ?? 0);
    return { heard: "", nothing: false, ended: {}, seconds: 0, ...saved, form: this.#form, scores, plays: counts };
  }

  /**
   * @param {string} token
   * @returns {Partial<Draft>}
   */
  saved(token) {
    return recall(this.#folder + token) ?? {};
  }

  /**
   * Writes only what changed, so that playing the clip in one tab keeps what was typed in another.
   * @param {string} token
   * @param {Partial<Draft>} changes
   */
  save(token, changes) {
    const form = changes.scores && { form: this.#form };
    remember(this.#folder + token, { ...this.saved(token), ...changes, ...form });
  }

  /** @param {string[]} tokens the trials that are still open */
  keep(tokens) {
    for (const token of namesUnder(this.#folder)) if (!tokens.includes(token)) forget(this.#folder + token);
  }
}
