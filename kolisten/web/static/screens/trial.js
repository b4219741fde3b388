// What every trial has: its position, a draft, and Submit. Each kind of trial supplies the controls.
import { Brief } from "../controls/brief.js";
import { CommentBox } from "../controls/comment.js";
import { changed } from "../drafts.js";

/** @import { Changes, Draft, Drafts, Place } from "../drafts.js" */
/** @import { Study, Trial } from "../protocol.js" */
/** @import { Clips } from "../sound/clips.js" */
/** @import { Player } from "../sound/player.js" */
/** @import { View } from "../view.js" */

/** @typedef {{ text: string, at?: HTMLElement }} Need what the listener has yet to do, and where */
/** @typedef {{ label: () => string, value: () => string }} Chosen a score, as the feedback repeats it */
/**
 * @typedef {object} Kind a kind of trial
 * @property {(screen: TrialScreen) => Control[]} controls
 * @property {(study: Study) => (string | false)[]} steps the keys of its instructions
 * @property {string} [questionStep] the key of the instruction that gives its question, if that has no scale
 * @property {boolean} [runsOn] an answer leads straight to the next clip, which plays by itself
 * @property {boolean} [usesMixer] it plays through Web Audio
 */
/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(trial: Trial) => void} [prepare] called as a trial's clips arrive, often before it is on the screen
 * @property {(trial: Trial, draft: Draft) => void} [show]
 * @property {() => void} [runOn] the trial has followed straight on an answer
 * @property {(draft: Draft) => void} [render]
 * @property {(event: KeyboardEvent) => boolean} [takeKey] a key that was pressed anywhere but in a text box
 * @property {(draft: Draft) => Need | null} [missing]
 * @property {(draft: Draft) => Promise<HTMLElement | null>} [doubt] what to look at before a whole answer is sent
 * @property {(draft: Draft) => object} [answer] its fields of the request
 * @property {(draft: Draft) => Chosen[]} [chosen]
 * @property {() => void} [silence]
 * @property {() => void} [clear]
 */
/**
 * @typedef {object} Handlers
 * @property {(answer: object) => Promise<void>} submit
 * @property {(play: object) => Promise<number | null>} play tells the server; null means that no play was left
 */

export class TrialScreen {
  sending = false;
  #drafts;
  #handlers;
  /** @type {Control[]} */
  #controls;
  /** @type {{ trial: Trial, draft: Draft } | null} */
  #shown = null;
  #isOpen = false;
  #shownAt = 0;
  #urged = "";

  /**
   * Takes the screen over, for one part of the programme.
   * @param {{ view: View, study: Study, clips: Clips, player: Player, drafts: Drafts }} parts
   * @param {Kind} kind
   * @param {Handlers} handlers
   */
  constructor({ view, study, clips, player, drafts }, kind, handlers) {
    this.view = view;
    this.study = study;
    this.kind = kind;
    this.clips = clips;
    this.player = player;
    this.#drafts = drafts;
    this.#handlers = handlers;
    player.onChange = () => this.render();
    player.onEnded = () => {};
    this.#controls = [new Brief(this), ...kind.controls(this), ...(study.comments ? [new CommentBox(this)] : [])];
    view.part("controls").replaceChildren(...this.#controls.map((control) => control.element));
    view.part("submit").onclick = () => this.submit();
    document.onkeydown = (event) => this.#passKey(event);
  }

  get trial() {
    return this.#current.trial;
  }

  get draft() {
    return this.#current.draft;
  }

  /** Whether leaving the trial would throw away something that the listener typed or chose. */
  get hasAnswer() {
    const { heard, nothing, scores, marks, other, comment } = this.draft;
    const given = [heard.trim(), comment.trim(), nothing, other, ...Object.values(marks)];
    return given.some(Boolean) || scores.some(Number.isInteger);
  }

  get chosen() {
    return this.#controls.flatMap((control) => control.chosen?.(this.draft) ?? []);
  }

  /** @param {Trial} trial */
  prepare(trial) {
    if (this.#urged === "need_clip") this.#urged = "";
    for (const control of this.#controls) control.prepare?.(trial);
  }

  /**
   * @param {Trial} trial
   * @param {number} position
   * @param {"" | "skip" | "answer"} after what it follows straight on
   */
  show(trial, position, after) {
    const { view, study } = this;
    const draft = this.#drafts.open(trial);
    this.#shown = { trial, draft };
    this.#isOpen = true;
    this.#shownAt = performance.now() - 1000 * draft.seconds;
    this.#urged = "";
    for (const control of this.#controls) control.show?.(trial, draft);
    view.say("position", trial.practice ? "practice" : `position_${study.trial}`, { position, length: study.length });
    Object.assign(view.part("progress"), { max: study.length, value: position - 1 });
    view.say("skipped", after === "skip" && "skipped_new");
    this.resume();
    if (after === "answer") for (const control of this.#controls) control.runOn?.();
  }

  resume() {
    this.render();
    this.view.show("trial", this.view.part("controls").getElementsByTagName("button")[0]);
  }

  /** The server has moved on, so that the trial is over or has to be shown afresh. */
  close() {
    this.#isOpen = false;
    for (const control of this.#controls) control.clear?.();
  }

  render() {
    if (!this.#isOpen) return;
    const { view } = this;
    for (const control of this.#controls) control.render?.(this.draft);
    const need = this.#need();
    view.say("submit", this.sending ? "sending" : "submit");
    view.allow("submit", !this.sending && !need);
    view.say("needed", this.#urged || need?.text).classList.toggle("urgent", Boolean(this.#urged));
  }

  /** @param {Changes} changes */
  edit(changes) {
    if (this.#isOpen && !this.sending) {
      const timed = { ...changes, seconds: (performance.now() - this.#shownAt) / 1000 };
      this.#current.draft = changed(this.draft, timed);
      this.#drafts.save(this.trial.token, timed);
      this.#urged = "";
    }
    this.render();
  }

  /**
   * Says why a press did nothing.
   * @param {Need} need
   */
  urge({ text, at }) {
    this.#urged = text;
    this.render();
    this.view.flash("needed");
    if (at) this.view.leadTo(at);
  }

  /**
   * The plays of a clip in this browser, whichever tab made them.
   * @param {Place} place
   */
  playsOf(place) {
    return Math.max(this.draft.plays[place] ?? 0, this.#drafts.saved(this.trial.token).plays?.[place] ?? 0);
  }

  /** @param {Trial} trial */
  shows(trial) {
    return this.#isOpen && this.trial.token === trial.token;
  }

  /**
   * Counts a play that has begun. The server counts it too where plays are limited, and may know of more.
   * @param {Place} place
   */
  async countPlay(place) {
    const { trial } = this;
    const most = this.study.max_plays;
    const before = this.playsOf(place);
    this.edit({ plays: { [place]: before + 1 } });
    if (!most || place === "reference") return;
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const counted = await this.#handlers.play({ trial: trial.token, place, id, before });
    if (!this.shows(trial) || (counted !== null && counted <= this.playsOf(place))) return;
    this.edit({ plays: { [place]: counted ?? most } });
    if (counted !== null) return;
    this.silence();
    this.urge({ text: "need_no_play" });
  }

  async submit() {
    if (this.sending || !this.#isOpen) return;
    const need = this.#need();
    if (need) return this.urge(need);
    this.edit({});
    await this.whileSending(async () => {
      const doubts = await Promise.all(this.#controls.map((control) => control.doubt?.(this.draft)));
      const doubt = doubts.find(Boolean);
      if (!doubt) return this.#handlers.submit(this.#answer());
      this.render();
      this.view.leadTo(doubt);
    });
  }

  /**
   * Freezes the answer, so that what is on the screen is what is being sent.
   * @param {() => Promise<void>} send
   */
  async whileSending(send) {
    this.silence();
    this.sending = true;
    this.render();
    try {
      await send();
    } finally {
      this.sending = false;
      this.render();
    }
  }

  silence() {
    for (const control of this.#controls) control.silence?.();
  }

  get #current() {
    if (!this.#shown) throw new Error("No trial has been shown yet.");
    return this.#shown;
  }

  #need() {
    return this.#controls.map((control) => control.missing?.(this.draft)).find(Boolean);
  }

  #answer() {
    const { study, trial, draft } = this;
    const shared = {
      trial: trial.token,
      scores: draft.scores,
      plays: trial.clips.map((_, place) => this.playsOf(place)),
      seconds: draft.seconds,
      form_version: study.form_version,
      language: this.view.language,
    };
    return Object.assign(shared, ...this.#controls.map((control) => control.answer?.(draft)));
  }

  /** @param {KeyboardEvent} event */
  #passKey(event) {
    const isTaken = event.defaultPrevented || event.target instanceof HTMLTextAreaElement;
    if (isTaken || event.ctrlKey || event.altKey || event.metaKey) return;
    if (this.#isOpen && this.view.screen === "trial" && this.#controls.some((control) => control.takeKey?.(event))) {
      event.preventDefault();
    }
  }
}
