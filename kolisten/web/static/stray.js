// Keeps input that was meant for one screen from acting on the next. No screen has to think of this itself.
export const DOUBLE_PRESS_MS = 500;

export class StrayInput {
  #shield;
  #shieldTimer = 0;
  /** @type {{ x: number, y: number } | null} */
  #lastTap = null;
  #lastKey = ""; // only a key that presses a button, so that no typing is ever lost
  #mutedKey = "";
  #mutedUntil = 0;
  #keyHeldOver = false;

  /** @param {HTMLElement} shield a small transparent square that takes the taps under it */
  constructor(shield) {
    this.#shield = shield;
    addEventListener("pointerdown", (event) => this.#noteTap(event), true);
    addEventListener("keydown", (event) => this.#filterKey(event), true);
    shield.onmousedown = (event) => event.preventDefault(); // the focus stays where the new screen put it
    shield.onclick = () => this.#raiseShield();
  }

  /**
   * Called when the screen or the focus has changed by itself. For a moment, the tap or key that caused the change
   * cannot be repeated. A tap elsewhere or another key works at once, so a quick listener never waits.
   */
  settle() {
    this.#keyHeldOver = true;
    this.#mutedKey = this.#lastKey;
    this.#mutedUntil = performance.now() + DOUBLE_PRESS_MS;
    this.#raiseShield();
  }

  #raiseShield() {
    if (!this.#lastTap) return;
    Object.assign(this.#shield.style, { left: `${this.#lastTap.x}px`, top: `${this.#lastTap.y}px` });
    this.#shield.hidden = false;
    clearTimeout(this.#shieldTimer);
    this.#shieldTimer = setTimeout(() => {
      this.#shield.hidden = true;
    }, DOUBLE_PRESS_MS);
  }

  /** @param {PointerEvent} event */
  #noteTap(event) {
    this.#lastTap = { x: event.clientX, y: event.clientY };
    this.#lastKey = "";
  }

  /** @param {KeyboardEvent} event */
  #filterKey(event) {
    const held = event.repeat && (this.#keyHeldOver || event.key === "Enter");
    const again = event.key === this.#mutedKey && performance.now() < this.#mutedUntil;
    if (held || again) {
      event.preventDefault();
      event.stopPropagation();
      return;
    }
    this.#keyHeldOver = false;
    const presses = event.key === "Enter" || (event.key === " " && !(event.target instanceof HTMLTextAreaElement));
    this.#lastKey = presses ? event.key : "";
    this.#lastTap = null;
  }
}
