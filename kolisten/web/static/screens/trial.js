// What every trial has: its position, a draft, and Submit. Each kind of trial supplies the controls.

/** @import { Draft, Drafts, Place } from "../drafts.js" */
/** @import { Study, Trial } from "../protocol.js" */
/** @import { Clips } from "../sound/clips.js" */
/** @import { Player } from "../sound/player.js" */
/** @import { View } from "../view.js" */

/** @typedef {{ text: string, at?: HTMLElement }} Need what the listener has yet to do, and where */
/** @typedef {{ label: () => string, value: () => string }} Chosen a score, as the feedback repeats it */
/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {(draft: Draft) => void} render
 * @property {(draft: Draft) => Need | null} missing
 * @property {(trial: Trial) => void} [prepare] called as a trial's clips arrive, often before it is on the screen
 * @property {(trial: Trial, draft: Draft) => void} [show]
 * @property {() => void} [silence]
 * @property {(draft: Draft) => Chosen[]} [chosen]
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
  #controls;
  /** @type {{ trial: Trial, draft: Draft } | null} */
  #open = null;
  #shownAt = 0;
  #urged = "";

  /**
   * @param {{ view: View, study: Study, clips: Clips, player: Player, drafts: Drafts }} parts
   * @param {(screen: TrialScreen) => Control[]} makeControls
   * @param {Handlers} handlers
   */
  constructor({ view, study, clips, player, drafts }, makeControls, handlers) {
    this.view = view;
    this.study = study;
    this.clips = clips;
    this.player = player;
    this.#drafts = drafts;
    this.#handlers = handlers;
    /** @type {Control[]} */
    this.#controls = makeControls(this);
    view.part("controls").replaceChildren(...this.#controls.map((control) => control.element));
    view.part("submit").onclick = () => this.submit();
  }

  get trial() {
    return this.#current.trial;
  }

  get draft() {
    return this.#current.draft;
  }

  /** Whether leaving the trial would throw away something that the listener typed or chose. */
  get hasAnswer() {
    const { heard, nothing, scores } = this.draft;
    return Boolean(heard.trim()) || nothing || scores.some(Number.isInteger);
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
   * @param {boolean} afterSkip
   */
  show(trial, position, afterSkip) {
    const { view, study } = this;
    const draft = this.#drafts.open(trial);
    this.#open = { trial, draft };
    this.#shownAt = performance.now() - 1000 * draft.seconds;
    this.#urged = "";
    for (const control of this.#controls) control.show?.(trial, draft);
    view.say("position", trial.practice ? "practice" : `position_${study.trial}`, { position, length: study.length });
    Object.assign(view.part("progress"), { max: study.length, value: position - 1 });
    view.say("skipped", afterSkip && "skipped_new");
    this.resume();
  }

  resume() {
    this.render();
    this.view.show("trial", this.view.part("controls").getElementsByTagName("button")[0]);
  }

  render() {
    if (!this.#open) return;
    const { view } = this;
    for (const control of this.#controls) control.render(this.draft);
    const need = this.#need();
    view.say("submit", this.sending ? "sending" : "submit");
    view.allow("submit", !this.sending && !need);
    view.say("needed", this.#urged || need?.text).classList.toggle("urgent", Boolean(this.#urged));
  }

  /** @param {Partial<Draft>} changes */
  edit(changes) {
    if (!this.sending) {
      const timed = { ...changes, seconds: (performance.now() - this.#shownAt) / 1000 };
      Object.assign(this.draft, timed);
      this.#drafts.save(this.trial.token, timed);
      this.#urged = "";
    }
    this.render();
  }

  /**
   * @param {number} index
   * @param {number | null} score
   */
  choose(index, score) {
    this.edit({ scores: Object.assign([...this.draft.scores], { [index]: score }) });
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

  /**
   * Counts a play that has begun. The server counts it too where plays are limited, and may know of more.
   * @param {Place} place
   */
  async countPlay(place) {
    const { trial, draft } = this;
    const most = this.study.max_plays;
    const before = this.playsOf(place);
    this.edit({ plays: { ...draft.plays, [place]: before + 1 } });
    if (!most || place === "reference") return;
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    const counted = await this.#handlers.play({ trial: trial.token, place, id, before });
    if (draft !== this.draft || (counted !== null && counted <= this.playsOf(place))) return;
    this.edit({ plays: { ...draft.plays, [place]: counted ?? most } });
    if (counted !== null) return;
    this.silence();
    this.urge({ text: "need_no_play" });
  }

  async submit() {
    if (this.sending) return;
    const need = this.#need();
    if (need) return this.urge(need);
    this.edit({});
    const { study, trial } = this;
    const { heard, nothing, scores, seconds } = this.draft;
    const plays = trial.clips.map((_, place) => this.playsOf(place));
    // Half of an emoji cannot be stored.
    const typed = nothing ? "" : heard.replace(/\p{Surrogate}/gu, "\uFFFD");
    await this.whileSending(() =>
      this.#handlers.submit({
        trial: trial.token,
        heard: study.dictates ? typed : null,
        scores,
        plays: study.route === "vote" ? plays[0] : plays,
        seconds,
        form_version: study.form_version,
      }),
    );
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
    if (!this.#open) throw new Error("No trial has been shown yet.");
    return this.#open;
  }

  #need() {
    return this.#controls.map((control) => control.missing(this.draft)).find(Boolean);
  }
}
