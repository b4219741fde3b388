// What a listener has done in an open trial, kept in the browser so that a reload loses nothing.
import { forget, namesUnder, recall, remember } from "./memory.js";

/** @import { Trial } from "./protocol.js" */
/** @typedef {number | "reference"} Place a clip's place in its trial */
/**
 * @typedef {object} Draft
 * @property {string} heard
 * @property {boolean} nothing the listener understood nothing or, in proofreading, found nothing wrong
 * @property {(number | null)[]} scores one for each scale or slider; null or absent until it is chosen
 * @property {string} form the version of the question that the scores answer
 * @property {Record<number, boolean>} marks by the word's place
 * @property {boolean} other something is wrong that is no word of the sentence
 * @property {string} comment
 * @property {Partial<Record<Place, number>>} plays
 * @property {Partial<Record<Place, boolean>>} ended
 * @property {number} seconds
 */
/** @typedef {Partial<Omit<Draft, "scores">> & { scores?: Record<number, number | null> }} Changes */

/**
 * A change names only the score, word or clip that it is about, so that two tabs never erase each other's.
 * @template {Partial<Draft>} Some
 * @param {Some} draft
 * @param {Changes} changes
 * @returns {Some}
 */
export function changed(draft, changes) {
  return {
    ...draft,
    ...changes,
    scores: Object.assign([...(draft.scores ?? [])], changes.scores),
    marks: { ...draft.marks, ...changes.marks },
    plays: { ...draft.plays, ...changes.plays },
    ended: { ...draft.ended, ...changes.ended },
  };
}

/**
 * Each trial has an entry of its own, so that a tab left on an earlier trial cannot overwrite a later draft.
 * @param {string} owner the programme and the listener
 */
const folderOf = (owner) => `drafts:${owner}:`;

/**
 * @param {string} owner
 * @param {string[]} tokens the trials that are still open
 */
export function keepDrafts(owner, tokens) {
  for (const token of namesUnder(folderOf(owner))) if (!tokens.includes(token)) forget(folderOf(owner) + token);
}

export class Drafts {
  #folder;
  #form;

  /**
   * @param {string} owner
   * @param {string} form
   */
  constructor(owner, form) {
    this.#folder = folderOf(owner);
    this.#form = form;
  }

  /**
   * @param {Trial} trial
   * @returns {Draft}
   */
  open({ token, plays }) {
    const saved = this.saved(token);
    const counts = plays.map((counted, place) => [place, Math.max(counted, saved.plays?.[place] ?? 0)]);
    const unanswered = { heard: "", nothing: false, scores: [], marks: {}, other: false, comment: "" };
    const blank = { ...unanswered, form: this.#form, plays: {}, ended: {}, seconds: 0 };
    return changed({ ...blank, ...saved }, { plays: Object.fromEntries(counts) });
  }

  /**
   * Without the scores that answered an earlier question.
   * @param {string} token
   * @returns {Partial<Draft>}
   */
  saved(token) {
    /** @type {Partial<Draft>} */
    const saved = recall(this.#folder + token) ?? {};
    return saved.form === this.#form ? saved : { ...saved, form: this.#form, scores: [] };
  }

  /**
   * @param {string} token
   * @param {Changes} changes
   */
  save(token, changes) {
    remember(this.#folder + token, changed(this.saved(token), changes));
  }
}
