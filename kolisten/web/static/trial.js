// The trial screen: play, type, rate, submit.
import { Scale } from "./scale.js";

export class TrialScreen {
  #view;
  #player;
  #study;
  #handlers;
  #scales;
  #draft = null;
  #shownAt = 0;
  #sending = false;

  // Handlers: onChange(draft), onSubmit(answer), onSkip(answer). The last two return promises.
  constructor(view, player, study, handlers) {
    this.#view = view;
    this.#player = player;
    this.#study = study;
    this.#handlers = handlers;
    this.#scales = (study.scales.length ? study.scales : ["overall"]).map(
      (name, index) =>
        new Scale(view, name, index ? `score-${name}` : "score", {
          onChoose: (score) => this.#edit({ scores: this.#draft.scores.map((old, at) => (at === index ? score : old)) }),
          onConfirm: () => this.#submit(),
        }),
    );
    view.part("scales").replaceChildren(...this.#scales.map((scale) => scale.element));
    this.#listen();
  }

  show(trial, position, saved) {
    const view = this.#view;
    const blank = { heard: "", nothing: false, scores: this.#scales.map(() => null), plays: 0, ended: false, seconds: 0 };
    const resumes = saved?.trial === trial.token && saved.scores.length === blank.scores.length;
    this.#draft = resumes ? saved : { ...blank, trial: trial.token };
    this.#shownAt = performance.now() - 1000 * this.#draft.seconds;
    view.part("heard").value = this.#draft.heard;
    view.part("played").style.width = "0";
    view.say("position", trial.practice ? "practice" : "position", { position, length: this.#study.length });
    Object.assign(view.part("progress"), { max: this.#study.length, value: position - 1 });
    this.render();
    view.show("trial", "play");
  }

  render() {
    if (!this.#draft) return;
    const view = this.#view;
    const { heard, nothing, scores, plays } = this.#draft;
    const { answer_limit: limit, max_plays: most } = this.#study;
    const spent = most && plays >= most;
    const label = !this.#player.ready ? "loading" : spent && this.#draft.ended ? "no_more_plays" : plays ? "replay" : "play";
    view.say("play-label", label);
    view.say("plays", most ? "plays_limited" : plays && "plays", { plays, most });
    view.allow("play", this.#mayPlay());
    view.part("heard").readOnly = this.#sending;
    view.part("heard").classList.toggle("unused", nothing);
    view.part("nothing").checked = nothing;
    const hint = [...heard].length > limit ? "error_too_long" : /\p{Nd}/u.test(heard) && "digits_hint";
    view.say("hint", hint, { limit });
    this.#scales.forEach((scale, index) => scale.show(scores[index]));
    view.say("submit", this.#sending ? "sending" : "submit");
    view.allow("submit", !this.#sending && !this.#missing());
    view.say("needed", this.#missing()?.text);
  }

  #listen() {
    const view = this.#view;
    const { audio } = this.#player;
    // Keeps the focus, and so a phone's keyboard, in the text box.
    view.part("play").onmousedown = (event) => event.preventDefault();
    view.part("play").onclick = () => this.#play();
    audio.onended = () => view.screen === "trial" && this.#edit({ ended: true });
    audio.onpause = () => this.render();
    audio.ontimeupdate = () => {
      view.part("played").style.width = `${(100 * audio.currentTime) / audio.duration || 0}%`;
    };
    view.part("heard").oninput = (event) => this.#edit({ heard: event.target.value, nothing: false });
    view.part("heard").onkeydown = (event) => {
      // While a Korean syllable is being composed, Enter only ends it.
      if (event.key !== "Enter" || event.isComposing || event.keyCode === 229) return;
      event.preventDefault();
      this.#submit();
    };
    // A phone's keyboard sends Enter as a line break, without a key code.
    view.part("heard").onbeforeinput = (event) => {
      if (event.inputType === "insertLineBreak") event.preventDefault();
    };
    view.part("nothing").onchange = (event) => this.#edit({ nothing: event.target.checked });
    view.part("submit").onclick = () => this.#submit();
    view.part("skip").onclick = (event) => {
      // The second half of a double click would skip the clip that follows.
      if (event.detail < 2) this.#send(this.#handlers.onSkip, { plays: this.#draft.plays });
    };
  }

  #edit(changes) {
    if (!this.#sending) {
      Object.assign(this.#draft, changes, { seconds: (performance.now() - this.#shownAt) / 1000 });
      this.#handlers.onChange(this.#draft);
    }
    this.render();
  }

  #mayPlay() {
    const { plays, ended } = this.#draft;
    const most = this.#study.max_plays;
    // A last play that was cut short, by a call or a reload, is given again: otherwise nothing could be submitted.
    const allowed = !most || plays < most || (!ended && this.#player.audio.paused);
    return this.#player.ready && !this.#sending && allowed;
  }

  async #play() {
    if (!this.#mayPlay()) return;
    const draft = this.#draft;
    const started = this.#player.play();
    this.#edit({ plays: draft.plays + 1 });
    try {
      await started;
    } catch (error) {
      if (error.name === "AbortError" || draft !== this.#draft) return;
      this.#edit({ plays: draft.plays - 1 });
      this.#view.complain("audio");
    }
  }

  #missing() {
    const { ended, plays, heard, nothing, scores } = this.#draft;
    if (!ended || !plays) return { text: "need_play", control: this.#view.part("play") };
    if (!nothing && !heard.trim()) return { text: "need_text", control: this.#view.part("heard") };
    const unrated = this.#scales[scores.indexOf(null)];
    return unrated && { text: "need_score", control: unrated.buttons[5] };
  }

  #submit() {
    const missing = this.#missing();
    if (missing) return missing.control.focus();
    this.#edit({});
    const { heard, nothing, scores, plays, seconds } = this.#draft;
    // Half of an emoji cannot be stored.
    const text = heard.replace(/\p{Surrogate}/gu, "\uFFFD");
    this.#send(this.#handlers.onSubmit, { heard: nothing ? "" : text, scores, plays, seconds });
  }

  async #send(handler, answer) {
    if (this.#sending) return;
    this.#sending = true;
    this.#player.audio.pause();
    this.render();
    try {
      await handler({ trial: this.#draft.trial, ...answer });
    } finally {
      this.#sending = false;
      this.render();
    }
  }
}
