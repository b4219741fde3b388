// Leads a listener from screen to screen, as the server's replies direct.
import { Connection } from "./connection.js";
import { clearEnding, showEnding } from "./ending.js";
import { clearFeedback, showFeedback } from "./feedback.js";
import { Refusal, sleep } from "./http.js";
import { forget, recall, remember } from "./memory.js";
import { Player } from "./player.js";
import { TrialScreen } from "./trial.js";
import { View } from "./view.js";
import { WelcomeScreen } from "./welcome.js";

const CODE_POLL_MS = 2000;
const RECEIPT_AFTER_MS = 30_000;

class Visit {
  #view;
  #server;
  #player;
  #study = null;
  #welcome = null;
  #trial = null;
  #state = null;
  #place = ""; // where this listener's open trials and typing are remembered
  #busy = false;

  constructor(view) {
    this.#view = view;
    this.#server = new Connection(view);
    this.#player = new Player(view.part("audio"));
  }

  async open() {
    const view = this.#view;
    await this.#server.open();
    const { study, listener, known, closed } = await this.#server.call("hello");
    this.#study = study;
    this.#place = `${study.id}:${listener}`;
    this.#server.held = recall(`held:${this.#place}`) ?? [];
    this.#welcome = new WelcomeScreen(view, this.#player, study);
    this.#trial = new TrialScreen(view, this.#player, study, {
      onChange: (draft) => remember(`draft:${this.#place}`, draft),
      onSubmit: (answer) => this.guard(() => this.#vote(answer)),
      onSkip: (answer) => this.guard(() => this.#go("skip", answer)),
    });
    view.say("pseudonym", "pseudonym", { listener });
    this.#onClick("start", () =>
      this.#welcome.asksAnything ? this.#go("enrol", this.#welcome.enrolment()) : this.#go("deal"),
    );
    this.#onClick("next", () => this.#advance());
    this.#onClick("more", () => this.#go("deal", { more: true }));
    this.#onClick("finish", () => this.#finish());
    if (known || closed || this.#server.held.length) await this.#go("deal");
    else this.#welcome.show();
  }

  // Runs one step at a time. A refusal is shown, and the screen stays as it is, typing included.
  async guard(step) {
    if (this.#busy) return;
    this.#busy = true;
    try {
      await step();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const values = { message: error.message, limit: this.#study?.answer_limit };
      this.#view.complain(error.code, values, this.#recovery(error.code));
    } finally {
      this.#busy = false;
    }
  }

  #recovery(code) {
    if (["forged", "gone", "answered"].includes(code)) {
      return { label: "next_clip", action: () => this.guard(() => this.#go("deal")) };
    }
    const startAnew = () => {
      forget("key");
      location.reload();
    };
    return code === "withdrawn" && !location.search ? { label: "start_anew", action: startAnew } : null;
  }

  #onClick(part, step) {
    this.#view.part(part).onclick = () => this.guard(step);
  }

  async #go(path, body) {
    this.#accept(await this.#server.call(path, body));
    await this.#advance();
  }

  async #vote(answer) {
    const reply = await this.#server.call("vote", answer);
    forget(`draft:${this.#place}`);
    this.#view.part("heard").value = "";
    this.#accept(reply);
    showFeedback(this.#view, reply.feedback);
  }

  #accept(state) {
    this.#state = state;
    this.#server.held = state.trials.map((trial) => trial.token);
    remember(`held:${this.#place}`, this.#server.held);
    this.#player.load(this.#server.held.map((token) => `clip/${token}`)).then(
      () => this.#trial.render(),
      () => this.#view.complain("audio", {}, this.#recovery("gone")),
    );
  }

  async #advance() {
    const { stage, trials, position, votes } = this.#state;
    const { paid } = this.#study;
    if (stage === "enrol") this.#welcome.show();
    else if (stage === "trial") {
      clearEnding(this.#view);
      this.#trial.show(trials[0], position, recall(`draft:${this.#place}`));
    } else if ((stage === "break" && !paid) || (stage === "closed" && !votes)) {
      showEnding(this.#view, this.#state, { paid });
    } else await this.#finish();
    clearFeedback(this.#view);
  }

  // A paid listener waits here until their votes are safe.
  async #finish() {
    const { paid } = this.#study;
    for (const since = performance.now(); ; await sleep(CODE_POLL_MS)) {
      const state = await this.#server.call("finish");
      this.#accept(state);
      if (!state.summary) return this.#advance();
      const waitedLong = Boolean(state.storage.cause) || performance.now() - since > RECEIPT_AFTER_MS;
      showEnding(this.#view, state, { paid, waitedLong });
      if (!paid || state.summary.safe) return;
    }
  }
}

export function run(root) {
  const view = new View(root);
  view.useLanguage(recall("english") === true);
  view.part("language").onclick = () => {
    view.useLanguage(!view.english);
    remember("english", view.english);
  };
  const visit = new Visit(view);
  visit.guard(() => visit.open());
}
