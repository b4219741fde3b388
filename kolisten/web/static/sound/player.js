// Plays one clip at a time, always from its start, through the page's one audio element.

export class Player {
  onChange = () => {};
  /** @type {(url: string) => void} */
  onEnded = () => {};
  /** Whether the listener has paused the clip, which can then go on. */
  isPaused = false;
  #audio;

  /** @param {HTMLAudioElement} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.onended = () => this.onEnded(audio.src);
    for (const name of ["pause", "timeupdate", "durationchange", "error"]) {
      audio.addEventListener(name, () => this.onChange());
    }
  }

  get isUnderWay() {
    return (this.isPaused || !this.#audio.paused) && !this.#audio.ended && !this.#audio.error;
  }

  /** The address of the clip that is under way, or an empty string. */
  get current() {
    return this.isUnderWay ? this.#audio.src : "";
  }

  get seconds() {
    return Number.isFinite(this.#audio.duration) ? this.#audio.duration : 0;
  }

  get position() {
    return this.#audio.currentTime;
  }

  /**
   * Readies a clip, so that it starts at once.
   * @param {string} url
   */
  cue(url) {
    if (this.#audio.src !== url) this.#audio.src = url;
  }

  /**
   * Resolves when sound has begun, and rejects if it cannot begin.
   * @param {string} url
   */
  play(url) {
    this.isPaused = false;
    this.cue(url);
    if (this.#audio.error) this.#audio.load();
    this.#audio.currentTime = 0;
    return this.#audio.play().catch((error) => {
      this.isPaused = false; // a play that never began was not counted, so it cannot go on
      throw error;
    });
  }

  pause() {
    this.isPaused = true;
    this.#audio.pause();
  }

  resume() {
    this.isPaused = false;
    this.#audio.play().catch(() => {}); // it may be paused again before it sounds
  }

  /** @param {number} seconds */
  goBack(seconds) {
    this.#audio.currentTime = Math.max(0, this.position - seconds);
  }

  stop() {
    this.isPaused = false;
    this.#audio.pause();
  }
}
