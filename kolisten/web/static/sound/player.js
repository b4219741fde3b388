// Plays one clip at a time, always from its start, through the page's one audio element.

export class Player {
  onChange = () => {};
  /** @type {(url: string) => void} */
  onEnded = () => {};
  #audio;

  /** @param {HTMLAudioElement} audio */
  constructor(audio) {
    this.#audio = audio;
    audio.onended = () => this.onEnded(audio.src);
    for (const name of ["pause", "timeupdate", "error"]) audio.addEventListener(name, () => this.onChange());
  }

  /** The address of the clip that is playing, or an empty string. */
  get playing() {
    return this.#audio.paused || this.#audio.ended || this.#audio.error ? "" : this.#audio.src;
  }

  /**
   * How much of this clip has been played, from 0 to 1.
   * @param {string | undefined} url
   */
  progress(url) {
    return (url === this.#audio.src && this.#audio.currentTime / this.#audio.duration) || 0;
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
    this.cue(url);
    if (this.#audio.error) this.#audio.load();
    this.#audio.currentTime = 0;
    return this.#audio.play();
  }

  stop() {
    this.#audio.pause();
  }
}
