// The page's one audio element. iOS lets an element play only from a tap, so clips are fetched before the tap.
import { persist, request } from "./http.js";

const CLIP_TIMEOUT_MS = 120_000;

export class Player {
  #fetched = new Map(); // path -> promise of an object URL
  #loaded = null;
  #wanted = null;

  constructor(audio) {
    this.audio = audio;
  }

  get ready() {
    return this.#wanted !== null && this.#loaded === this.#wanted;
  }

  // Readies the first path for playing, fetches the others ahead, and lets go of the rest.
  async load(paths) {
    this.audio.pause();
    for (const [path, url] of this.#fetched) {
      if (paths.includes(path)) continue;
      this.#fetched.delete(path);
      url.then(URL.revokeObjectURL, () => {});
    }
    for (const path of paths) {
      if (!this.#fetched.has(path)) this.#fetch(path);
    }
    const wanted = (this.#wanted = paths[0] ?? null);
    if (wanted === null || this.ready) return;
    const url = await this.#fetched.get(wanted);
    if (this.#wanted === wanted && !this.ready) {
      this.audio.src = url;
      this.#loaded = wanted;
    }
  }

  play() {
    if (this.audio.error) this.audio.load();
    this.audio.currentTime = 0;
    return this.audio.play();
  }

  #fetch(path) {
    const url = persist(() => request(path, (response) => response.blob(), {}, CLIP_TIMEOUT_MS)).then(
      URL.createObjectURL,
    );
    url.catch(() => this.#fetched.delete(path));
    this.#fetched.set(path, url);
  }
}
