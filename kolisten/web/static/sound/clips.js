// Fetches clips before they are needed, because iOS plays sound only from within a tap.
import { persist, Refusal, request } from "../http.js";

const TIMEOUT_MS = 120_000;
const SLOW_MS = 8000;

/**
 * @typedef {object} Clip
 * @property {"loading" | "delayed" | "refused" | "ready"} state a delayed clip is still being asked for
 * @property {Blob} [blob]
 * @property {string} [url]
 */

export class Clips {
  onChange = () => {};
  /** @type {Map<string, Clip>} */
  #clips = new Map();

  /**
   * Fetches these clips, and lets go of all others.
   * @param {string[]} paths
   */
  keep(paths) {
    for (const [path, { url }] of this.#clips) {
      if (paths.includes(path)) continue;
      this.#clips.delete(path);
      if (url) URL.revokeObjectURL(url);
    }
    for (const path of paths) if (!this.#clips.has(path)) this.#fetch(path);
  }

  /**
   * @param {string} path
   * @returns {Clip}
   */
  get(path) {
    return this.#clips.get(path) ?? { state: "loading" };
  }

  /** Starts again on every clip that has not arrived. */
  retry() {
    for (const [path, { state }] of this.#clips) if (state !== "ready") this.#fetch(path);
    this.onChange();
  }

  /** @param {string} path */
  async #fetch(path) {
    /** @type {Clip} */
    const clip = { state: "loading" };
    this.#clips.set(path, clip);
    const wanted = () => this.#clips.get(path) === clip;
    /** @param {() => Clip} change */
    const update = (change) => {
      if (!wanted()) return;
      Object.assign(clip, change());
      this.onChange();
    };
    const delay = () => update(() => ({ state: "delayed" }));
    const slow = setTimeout(delay, SLOW_MS);
    try {
      const attempt = async () => (wanted() ? request(path, (response) => response.blob(), {}, TIMEOUT_MS) : null);
      const blob = await persist(attempt, delay);
      if (blob) update(() => ({ state: "ready", blob, url: URL.createObjectURL(blob) }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      update(() => ({ state: "refused" }));
    } finally {
      clearTimeout(slow);
    }
  }
}
