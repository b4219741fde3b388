// Tells a finger's tap or sideways drag from a scroll or a pinch, which is known for sure only when it lifts.
const SLOP_PIXELS = 10;

export class TouchDrag {
  /** Whether a finger is on the target, whatever it turns out to be doing. */
  isTouched = false;
  /** @type {number | null} where a drag has got to */
  x = null;
  /** @type {{ x: number, y: number, scrolled: number } | null} null once the touch is neither a tap nor a drag */
  #start = null;
  #handlers;

  /**
   * @param {HTMLElement} target
   * @param {{ move: () => void, end: (x: number) => void }} handlers only a tap or a drag has an `end`
   */
  constructor(target, handlers) {
    this.#handlers = handlers;
    const giveUp = () => this.#giveUp();
    /** @param {TouchEvent} event */
    const lift = (event) => {
      this.isTouched = event.targetTouches.length > 0;
      removeEventListener("touchstart", giveUp, true);
      const counts = event.type === "touchend" && this.#start?.scrolled === scrollY;
      // The mouse events that follow a tap would repeat it.
      if (event.cancelable) event.preventDefault();
      this.#giveUp();
      if (counts) handlers.end(event.changedTouches[0].clientX);
    };
    /** @param {TouchEvent} event */
    const land = ({ touches }) => {
      this.isTouched = true;
      this.#start = touches.length > 1 ? null : { x: touches[0].clientX, y: touches[0].clientY, scrolled: scrollY };
      // A second finger may land anywhere.
      addEventListener("touchstart", giveUp, true);
    };
    target.addEventListener("touchstart", land, { passive: true });
    target.addEventListener("touchmove", (event) => this.#follow(event.touches[0]), { passive: true });
    target.addEventListener("touchend", lift);
    target.addEventListener("touchcancel", lift);
    // The browser has taken the gesture for itself.
    target.addEventListener("pointercancel", giveUp);
  }

  /** @param {Touch} touch */
  #follow({ clientX, clientY }) {
    if (!this.#start) return;
    const [across, down] = [Math.abs(clientX - this.#start.x), Math.abs(clientY - this.#start.y)];
    if (this.x === null && Math.max(across, down) < SLOP_PIXELS) return;
    // A thumb scrolls at a slant, so a drag has to begin clearly sideways.
    if (this.x === null && across < 2 * down) return this.#giveUp();
    this.x = clientX;
    this.#handlers.move();
  }

  #giveUp() {
    this.#start = this.x = null;
    this.#handlers.move();
  }
}
