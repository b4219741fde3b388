// A proofreading trial: the listener reads the sentence while hearing it, and marks each word that is said wrongly.
import { Playlist } from "../controls/playlist.js";
import { element, tested } from "../view.js";

/** @import { Draft } from "../drafts.js" */
/** @import { Trial } from "../protocol.js" */
/** @import { Kind, TrialScreen } from "./trial.js" */

/** @type {Kind} */
export const proofreading = {
  controls(screen) {
    const playlist = new Playlist(screen, { place: 0 });
    return [playlist, new Marking(screen, playlist)];
  },
  steps: () => ["step_read"],
  questionStep: "step_mark",
  runsOn: true,
};

/** @param {Draft} draft */
const marked = ({ marks }) => Object.entries(marks).flatMap(([place, isMarked]) => (isMarked ? [Number(place)] : []));

/** @param {Draft} draft */
const hasFault = (draft) => draft.other || marked(draft).length > 0;

class Marking {
  #screen;
  #playlist;
  #sentence = element("div", { className: "words", dir: "auto" });
  /** @type {HTMLButtonElement[]} */
  #words = [];
  #other = tested("other-wrong", element("button", { className: "fault" }));
  #clean = tested("nothing-wrong", element("button", { className: "clean" }));

  /**
   * @param {TrialScreen} screen
   * @param {Playlist} playlist
   */
  constructor(screen, playlist) {
    const { view } = screen;
    this.#screen = screen;
    this.#playlist = playlist;
    this.#sentence.lang = screen.study.language;
    this.#sentence.setAttribute("role", "group");
    this.#sentence.onkeydown = (event) => this.#move(event);
    view.say(this.#other, "other_wrong").onclick = () => this.#mark({ other: !screen.draft.other });
    view.say(this.#clean, "nothing_wrong").onclick = () => this.#passAsClean();
    this.#clean.setAttribute("aria-keyshortcuts", "N");
    // The focus lands here in each trial, so this is where a screen reader says that a new one has begun.
    this.#clean.setAttribute("aria-describedby", "kolisten-position");
    const legend = view.quote(element("legend"), screen.study.scales_asked[0].question);
    const verdicts = element("div", { className: "verdicts" }, this.#other, this.#clean);
    this.element = element("fieldset", {}, legend, this.#sentence, verdicts);
  }

  /** @param {Trial} trial */
  show({ words }) {
    this.#words = (words ?? []).map((word, place) => {
      const onclick = () => this.#mark({ marks: { [place]: !this.#screen.draft.marks[place] } });
      return tested(`word-${place}`, element("button", { className: "fault", onclick }, word));
    });
    this.#sentence.replaceChildren(...this.#words);
    // A screen reader then says the sentence whole, and not only button by button.
    this.#sentence.setAttribute("aria-label", (words ?? []).join(""));
  }

  /** The next clip is playing, and most clips are clean. */
  runOn() {
    this.#clean.focus({ preventScroll: true });
  }

  /** @param {Draft} draft */
  render(draft) {
    const { view } = this.#screen;
    for (const [place, word] of this.#words.entries()) word.setAttribute("aria-pressed", String(!!draft.marks[place]));
    this.#other.setAttribute("aria-pressed", String(draft.other));
    view.allow(this.#clean, !this.#screen.sending && !this.#playlist.missing() && !hasFault(draft));
  }

  /** @param {Draft} draft */
  missing(draft) {
    return draft.nothing || hasFault(draft) ? null : { text: "need_mark" };
  }

  /** @param {Draft} draft */
  answer(draft) {
    return { marks: marked(draft), other: draft.other };
  }

  /** @param {KeyboardEvent} event */
  takeKey({ code, key, repeat }) {
    const isClean = code === "KeyN" || key === "n";
    if (isClean && !repeat) this.#passAsClean();
    return isClean;
  }

  /** @param {import("../drafts.js").Changes} changes */
  #mark(changes) {
    // A word is marked as it goes by, so the clip need only have begun.
    if (this.#screen.playsOf(0)) this.#screen.edit({ ...changes, nothing: false });
    else this.#screen.urge({ text: "need_begin" });
  }

  #passAsClean() {
    const screen = this.#screen;
    if (screen.sending) return;
    const need = hasFault(screen.draft) ? { text: "need_unmark" } : this.#playlist.missing();
    if (need) return screen.urge(need);
    screen.edit({ nothing: true });
    screen.submit();
  }

  /** @param {KeyboardEvent} event */
  #move(event) {
    const place = this.#words.indexOf(/** @type {HTMLButtonElement} */ (event.target));
    const right = getComputedStyle(this.#sentence).direction === "rtl" ? -1 : 1;
    /** @type {Record<string, number | undefined>} */
    const places = {
      ArrowLeft: place - right,
      ArrowRight: place + right,
      ArrowUp: place - 1,
      ArrowDown: place + 1,
      Home: 0,
      End: this.#words.length - 1,
    };
    const next = places[event.key];
    if (next === undefined || event.altKey || event.metaKey) return;
    this.#words[next]?.focus();
    event.preventDefault();
  }
}
