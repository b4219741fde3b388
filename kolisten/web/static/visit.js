// Leads a listener from screen to screen, as the server's replies direct.
import { Drafts } from "./drafts.js";
import { Refusal, sleep } from "./http.js";
import { recall, remember } from "./memory.js";
import { comparisonControls } from "./screens/comparison.js";
import { confirmed } from "./screens/confirm.js";
import { showEnding, showSystems } from "./screens/ending.js";
import { clearFeedback, showFeedback } from "./screens/feedback.js";
import { mushraControls } from "./screens/mushra.js";
import { ratingControls } from "./screens/rating.js";
import { TrialScreen } from "./screens/trial.js";
import { WelcomeScreen } from "./screens/welcome.js";
import { Clips } from "./sound/clips.js";
import { Player } from "./sound/player.js";

/** @import { Connection } from "./connection.js" */
/** @import { Replies, State, Trial } from "./protocol.js" */
/** @import { Steps } from "./steps.js" */
/** @import { View } from "./view.js" */

const CONTROLS = { rating: ratingControls, comparison: comparisonControls, mushra: mushraControls };
const CODE_POLL_MS = 2000;
const RECEIPT_AFTER_MS = 30_000;

/** @param {Trial} trial */
const pathsOf = ({ reference, clips }) => (reference ? [reference, ...clips] : clips);

export class Visit {
  #view;
  #server;
  #steps;
  #study;
  #enrolled;
  #heldName; // where this listener's open trials are remembered
  #drafts;
  #clips = new Clips();
  #player;
  #welcome;
  #trial;
  /** @type {State} */
  #state = { stage: "enrol", trials: [], position: 1, votes: 0, storage: { cause: "" } };

  /**
   * @param {View} view
   * @param {Connection} server
   * @param {Steps} steps
   * @param {Replies["hello"]} greeting
   */
  constructor(view, server, steps, { study, listener, enrolled }) {
    this.#view = view;
    this.#server = server;
    this.#steps = steps;
    this.#study = study;
    this.#enrolled = enrolled;
    this.#heldName = `held:${study.id}:${listener}`;
    this.#drafts = new Drafts(`${study.id}:${listener}`, study.form_version);
    this.#player = new Player(/** @type {HTMLAudioElement} */ (view.part("audio")));
    const parts = { view, study, clips: this.#clips, player: this.#player, drafts: this.#drafts };
    this.#welcome = new WelcomeScreen(parts);
    this.#trial = new TrialScreen(parts, CONTROLS[study.trial], {
      submit: (answer) => steps.run(() => this.#submit(answer)),
      play: (play) => this.#reportPlay(play),
    });
    this.#clips.onChange = () => this.#followClips();
    view.say("pseudonym", "pseudonym", { listener });

    const nextClip = { label: "next_clip", action: () => steps.run(() => this.#deal()) };
    Object.assign(steps.recoveries, { forged: nextClip, gone: nextClip, answered: nextClip });
    steps.values = { limit: study.answer_limit };
    steps.onPress("start", () => this.#start());
    steps.onPress("decline", () => showEnding(view, { stage: "declined" }, study));
    steps.onPress("reconsider", () => this.#advance());
    steps.onPress("skip", () => this.#skip());
    steps.onPress("stop", () => this.#stop());
    steps.onPress("next", () => this.#advance());
    steps.onPress("more", () => this.#deal(true));
    steps.onPress("finish", () => this.#finish());
  }

  /** @param {Replies["hello"]} greeting */
  async open({ known, closed }) {
    if (known || closed || this.#remembered().length) await this.#deal();
    else await this.#advance();
  }

  async #start() {
    if (!this.#welcome.asksAnything) return this.#deal();
    const enrolment = this.#welcome.enrolment();
    if (!enrolment) return;
    await this.#call("enrol", enrolment);
    this.#enrolled = true;
    await this.#advance();
  }

  /** @param {object} answer */
  async #submit(answer) {
    const { feedback } = await this.#call(this.#study.route, answer);
    Object.assign(this.#view.part("heard"), { value: "" });
    showFeedback(this.#view, feedback, this.#trial.chosen);
  }

  async #skip() {
    const screen = this.#trial;
    if (screen.hasAnswer && !(await this.#confirm("ask_skip", "ask_skip_text"))) return;
    const { token, clips } = screen.trial;
    const plays = Math.max(...clips.map((_, place) => screen.playsOf(place)));
    await screen.whileSending(async () => {
      await this.#call("skip", { trial: token, plays });
      await this.#advance(true);
    });
  }

  async #stop() {
    if (await this.#confirm("ask_stop", this.#study.paid ? "ask_stop_paid_text" : "ask_stop_text")) {
      await this.#trial.whileSending(() => this.#finish(true));
    }
  }

  /**
   * Returns to the trial either way, since that is where a delay or a refusal is shown.
   * @param {string} question
   * @param {string} consequence
   */
  async #confirm(question, consequence) {
    this.#trial.silence();
    const agreed = await confirmed(this.#view, question, consequence);
    this.#trial.resume();
    this.#followClips();
    return agreed;
  }

  /** @param {object} play */
  async #reportPlay(play) {
    try {
      return (await this.#server.call("play", play)).plays;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // Submit meets any other refusal again, and explains it.
      return error.code === "plays_spent" ? null : 0;
    }
  }

  async #deal(more = false) {
    await this.#call("deal", { more });
    await this.#advance();
  }

  /**
   * Sends a step, and takes in the trials that come back.
   * @template {Exclude<keyof Replies, "hello" | "play">} Path
   * @param {Path} path
   * @param {object} [body]
   */
  async #call(path, body) {
    // Another tab may hold later trials than this one, and they come first.
    this.#server.held = [...new Set([...this.#remembered(), ...this.#state.trials.map(({ token }) => token)])];
    const state = await this.#server.call(path, body);
    this.#state = state;
    const tokens = state.trials.map(({ token }) => token);
    remember(this.#heldName, tokens);
    this.#drafts.keep(tokens);
    this.#player.stop();
    this.#clips.keep(state.trials.flatMap(pathsOf));
    if (state.trials.length) this.#trial.prepare(state.trials[0]);
    return state;
  }

  /** @returns {string[]} */
  #remembered() {
    return recall(this.#heldName) ?? [];
  }

  async #advance(afterSkip = false) {
    const { stage, trials, position, votes } = this.#state;
    if (stage === "enrol") this.#welcome.show(this.#enrolled);
    else if (stage === "trial") {
      showSystems(this.#view, []);
      this.#trial.show(trials[0], position, afterSkip);
    } else if ((stage === "break" && !this.#study.paid) || (stage === "closed" && !votes)) {
      showEnding(this.#view, this.#state, this.#study);
    } else await this.#finish();
    clearFeedback(this.#view);
    this.#followClips();
  }

  /** Brings the screen up to date with the clips that have arrived, and says so if one that it needs has not. */
  #followClips() {
    const view = this.#view;
    const [trial] = this.#state.trials;
    if (trial) this.#trial.prepare(trial);
    this.#trial.render();
    this.#welcome.render();
    const needed = { trial: trial ? pathsOf(trial) : [], welcome: this.#welcome.paths }[view.screen] ?? [];
    const states = needed.map((path) => this.#clips.get(path).state);
    const retry = { label: "retry", action: () => this.#clips.retry() };
    if (states.includes("refused")) view.complain("gone", {}, this.#steps.recoveries.gone);
    else if (states.includes("delayed")) view.complain("clip", {}, retry);
    else view.retract("clip");
  }

  /**
   * @param {boolean} stop whether to end a sitting that has trials left
   * @param {number} since
   */
  async #finish(stop = false, since = performance.now()) {
    const { paid } = this.#study;
    const state = await this.#call("finish", { stop });
    if (!state.summary) return this.#advance();
    const waitedLong = Boolean(state.storage.cause) || performance.now() - since > RECEIPT_AFTER_MS;
    showEnding(this.#view, state, { paid, waitedLong });
    // A paid listener waits here until their votes are safe, and only then gets the code.
    if (paid && state.summary.complete && !state.summary.safe) {
      await sleep(CODE_POLL_MS);
      await this.#finish(stop, since);
    }
  }
}
