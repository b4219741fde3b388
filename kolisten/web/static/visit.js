// Leads a listener from screen to screen and from part to part, as the server's replies direct.
import { Drafts, keepDrafts } from "./drafts.js";
import { Refusal, sleep } from "./http.js";
import { recall, remember } from "./memory.js";
import { confirmed } from "./screens/confirm.js";
import { showEnding, showSystems } from "./screens/ending.js";
import { clearFeedback, showFeedback } from "./screens/feedback.js";
import { KINDS } from "./screens/kinds.js";
import { TrialScreen } from "./screens/trial.js";
import { WelcomeScreen } from "./screens/welcome.js";
import { Clips } from "./sound/clips.js";
import { Player } from "./sound/player.js";

/** @import { Connection } from "./connection.js" */
/** @import { Greeting, Replies, State, Study, Trial } from "./protocol.js" */
/** @import { Steps } from "./steps.js" */
/** @import { View } from "./view.js" */

const CODE_POLL_MS = 2000;
const RECEIPT_AFTER_MS = 30_000;

/** @param {Trial} trial */
const pathsOf = ({ reference, clips }) => (reference ? [reference, ...clips] : clips);

export class Visit {
  #view;
  #server;
  #steps;
  #greeting;
  #owner; // the programme and the listener, under which the browser remembers their progress
  #terms; // what the ending depends on
  #clips = new Clips();
  #player;
  #welcome;
  #trial;
  /** @type {State} */
  #state;

  /**
   * @param {View} view
   * @param {Connection} server
   * @param {Steps} steps
   * @param {Greeting} greeting
   */
  constructor(view, server, steps, greeting) {
    const { study, parts, part, programme, listener } = greeting;
    this.#view = view;
    this.#server = server;
    this.#steps = steps;
    this.#greeting = greeting;
    this.#owner = `${programme.id}:${listener}`;
    this.#terms = { paid: study.paid, leaderboard: parts.some(({ leaderboard }) => leaderboard) };
    const storage = { cause: "" };
    this.#state = { stage: "enrol", part, begun: false, can_go_on: true, trials: [], position: 1, votes: 0, storage };
    this.#player = new Player(/** @type {HTMLAudioElement} */ (view.part("audio")));
    this.#welcome = new WelcomeScreen({ view, clips: this.#clips, player: this.#player }, greeting);
    this.#trial = this.#screenFor(parts[part]);
    this.#clips.onChange = () => this.#followClips();
    view.say("pseudonym", "pseudonym", { listener });

    const nextClip = { label: "next_clip", action: () => steps.run(() => this.#deal()) };
    Object.assign(steps.recoveries, { forged: nextClip, gone: nextClip, answered: nextClip });
    steps.onPress("start", () => this.#start());
    steps.onPress("decline", () => showEnding(view, { stage: "declined" }, this.#terms));
    steps.onPress("reconsider", () => this.#advance());
    steps.onPress("skip", () => this.#skip());
    steps.onPress("stop", () => this.#stop());
    steps.onPress("next", () => this.#advance());
    steps.onPress("more", () => this.#deal(true));
    steps.onPress("finish", () => this.#finish());
  }

  async open() {
    const { known, closed } = this.#greeting;
    if (known || closed || this.#remembered().length) await this.#deal();
    else await this.#advance();
  }

  /** @param {Study} study */
  #screenFor(study) {
    const drafts = new Drafts(this.#owner, study.form_version);
    this.#steps.values = { limit: study.answer_limit };
    const tools = { view: this.#view, study, clips: this.#clips, player: this.#player, drafts };
    return new TrialScreen(tools, KINDS[study.trial], {
      submit: (answer) => this.#steps.run(() => this.#submit(answer)),
      play: (play) => this.#reportPlay(play),
    });
  }

  async #start() {
    const { id } = this.#trial.study;
    if (this.#state.stage === "enrol") {
      const enrolment = this.#welcome.enrolment();
      if (!enrolment) return;
      await (this.#welcome.asksAnything ? this.#call("enrol", enrolment) : this.#call("deal"));
      this.#greeting.enrolled = true;
    }
    remember(`introduced:${this.#owner}`, id);
    await this.#advance();
  }

  /** @param {object} answer */
  async #submit(answer) {
    const { chosen, kind, study } = this.#trial;
    const reply = await this.#leaveTrial("judge", answer);
    if (!reply || kind.runsOn) await this.#advance(reply ? "answer" : "");
    else showFeedback(this.#view, reply.feedback, chosen, study.language);
  }

  async #skip() {
    const screen = this.#trial;
    if (screen.hasAnswer && !(await this.#confirm("ask_skip", "ask_skip_text"))) return;
    const { token, clips } = screen.trial;
    const plays = Math.max(...clips.map((_, place) => screen.playsOf(place)));
    await screen.whileSending(async () => {
      const reply = await this.#leaveTrial("skip", { trial: token, plays });
      await this.#advance(reply ? "skip" : "");
    });
  }

  /**
   * Answers or skips the trial. Null means that the listener has meanwhile finished on another device.
   * @template {"judge" | "skip"} Path
   * @param {Path} path
   * @param {object} body
   */
  async #leaveTrial(path, body) {
    try {
      return await this.#call(path, body);
    } catch (error) {
      if (!(error instanceof Refusal && error.code === "ended")) throw error;
      await this.#call("deal");
      return null;
    }
  }

  async #stop() {
    if (await this.#confirm("ask_stop", this.#terms.paid ? "ask_stop_paid_text" : "ask_stop_text")) {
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
    this.#trial.close();
    const study = this.#greeting.parts[state.part];
    if (study !== this.#trial.study) this.#trial = this.#screenFor(study);
    const tokens = state.trials.map(({ token }) => token);
    remember(`held:${this.#owner}`, tokens);
    keepDrafts(this.#owner, tokens);
    this.#player.stop();
    this.#clips.keep(state.trials.flatMap(pathsOf));
    if (state.trials.length) this.#trial.prepare(state.trials[0]);
    return state;
  }

  /** @returns {string[]} */
  #remembered() {
    return recall(`held:${this.#owner}`) ?? [];
  }

  /** @param {"" | "skip" | "answer"} after */
  async #advance(after = "") {
    const view = this.#view;
    const { stage, part, begun, can_go_on, trials, position, votes } = this.#state;
    const { parts, enrolled } = this.#greeting;
    view.say("part", parts.length > 1 && "part", { number: part + 1, count: parts.length });
    showSystems(view, []);
    if (stage === "enrol") this.#welcome.admit(parts[part], enrolled);
    else if (stage === "trial") {
      if (begun || recall(`introduced:${this.#owner}`) === parts[part].id) this.#trial.show(trials[0], position, after);
      else this.#welcome.introduce(parts[part]);
    } else if ((stage === "break" && can_go_on && !this.#terms.paid) || (stage === "closed" && !votes)) {
      showEnding(view, this.#state, this.#terms);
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
    const state = await this.#call("finish", { stop });
    if (!state.summary) return this.#advance();
    const waitedLong = Boolean(state.storage.cause) || performance.now() - since > RECEIPT_AFTER_MS;
    showEnding(this.#view, state, { ...this.#terms, waitedLong });
    // A paid listener waits here until their votes are safe, and only then gets the code.
    if (this.#terms.paid && state.summary.complete && !state.summary.safe) {
      await sleep(CODE_POLL_MS);
      await this.#finish(stop, since);
    }
  }
}
