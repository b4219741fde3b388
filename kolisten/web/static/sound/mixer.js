// Plays several clips in step, with one of them audible. A switch fades one out and then the other in, each with a
// raised cosine of 5 ms, as ITU-R BS.1534-3 (5.3) requires.
const FADE_SECONDS = 0.005;
const FADE_STEPS = 32;
const LEAD_SECONDS = 0.02; // a change that is scheduled for "now" is already late, and would lose part of its fade
const TICK_MS = 100;

/** @param {number} share of the fade, from 0 to 1 */
const raisedCosine = (share) => (1 - Math.cos(Math.PI * share)) / 2;

/**
 * A copy that is padded to the common length, so that looping keeps all clips in step, and faded at both ends.
 * @param {BaseAudioContext} context
 * @param {AudioBuffer} clip
 * @param {number} length
 */
function padded(context, clip, length) {
  const copy = context.createBuffer(clip.numberOfChannels, length, clip.sampleRate);
  const fade = Math.min(Math.round(FADE_SECONDS * clip.sampleRate), clip.length);
  for (let channel = 0; channel < clip.numberOfChannels; channel++) {
    const samples = copy.getChannelData(channel);
    samples.set(clip.getChannelData(channel));
    for (let index = 0; index < fade; index++) {
      samples[index] *= raisedCosine(index / fade);
      samples[clip.length - 1 - index] *= raisedCosine(index / fade);
    }
  }
  return copy;
}

export class Mixer {
  /** Called as the sound goes on, and when it has ended. */
  onChange = () => {};
  onEnded = () => {};
  /** The index of the audible clip, or -1 in silence. */
  audible = -1;
  #paused = -1; // the clip that was audible
  #context = new AudioContext();
  #loops = true;
  /** @type {AudioBuffer[]} */
  #buffers = [];
  /** @type {{ source: AudioBufferSourceNode, volume: GainNode }[]} */
  #voices = [];
  #offset = 0; // where in the clips the sound began, or will go on
  #startedAt = 0;
  #fadedAt = 0;
  #sounded = 0; // seconds, up to the last silence
  #ticker = 0;

  /** The length of the longest clip. */
  get seconds() {
    return this.#buffers[0]?.duration ?? 0;
  }

  get position() {
    return (this.#offset + this.#elapsed) % this.seconds || 0;
  }

  /** For how long these clips have been heard in all. */
  get sounded() {
    return this.#sounded + this.#elapsed;
  }

  get isPaused() {
    return this.#paused >= 0;
  }

  get isUnderWay() {
    return this.audible >= 0 || this.isPaused;
  }

  /** @param {boolean} loops */
  set loops(loops) {
    this.#loops = loops;
    for (const { source } of this.#voices) source.loop = loops;
  }

  /**
   * Decoding is slow, so it is apart from `use` and can be done for a trial that is not yet on the screen.
   * @param {Blob[]} blobs
   */
  async decode(blobs) {
    const context = this.#context;
    const clips = await Promise.all(blobs.map(async (blob) => context.decodeAudioData(await blob.arrayBuffer())));
    const length = Math.max(...clips.map((clip) => clip.length));
    return clips.map((clip) => padded(context, clip, length));
  }

  /** @param {AudioBuffer[]} buffers */
  use(buffers) {
    this.stop();
    this.#buffers = buffers;
    this.#sounded = 0;
  }

  /**
   * Makes this clip the audible one, at the position that the last one had reached. It must be called from a tap.
   * @param {number} index
   */
  play(index) {
    // Without this, the silent switch of an iPhone mutes Web Audio. Safari has it from 16.4.
    const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    const at = this.#nextChange();
    if (this.audible < 0) this.#start(at);
    this.#fade(index, "in", this.audible < 0 ? at : this.#fade(this.audible, "out", at));
    this.audible = index;
    this.#paused = -1;
    // It is "suspended" until the first tap, and on iOS "interrupted" after a call.
    if (this.#context.state !== "running") this.#context.resume();
  }

  pause() {
    const { audible, position } = this;
    if (audible < 0) return;
    this.stop();
    this.#paused = audible;
    this.#offset = position;
  }

  resume() {
    this.play(this.#paused);
  }

  /** @param {number} seconds */
  goBack(seconds) {
    const { isPaused } = this;
    this.pause();
    this.#offset = Math.max(0, this.#offset - seconds);
    if (!isPaused) this.resume();
  }

  stop() {
    if (this.audible >= 0) {
      const silentAt = this.#fade(this.audible, "out", this.#nextChange());
      for (const { source } of this.#voices) source.stop(silentAt);
    }
    this.#fallSilent();
  }

  /** Since the last silence, by the clock of the sound itself. */
  get #elapsed() {
    return this.audible < 0 ? 0 : Math.max(0, this.#context.currentTime - this.#startedAt);
  }

  #fallSilent() {
    clearInterval(this.#ticker);
    this.#sounded = this.sounded;
    this.#voices = [];
    this.#offset = 0;
    this.audible = this.#paused = -1;
  }

  #nextChange() {
    return Math.max(this.#context.currentTime + LEAD_SECONDS, this.#fadedAt);
  }

  /** @param {number} at */
  #start(at) {
    const context = this.#context;
    const voices = this.#buffers.map((buffer) => {
      const source = new AudioBufferSourceNode(context, { buffer, loop: this.#loops });
      const volume = new GainNode(context, { gain: 0 });
      source.connect(volume).connect(context.destination);
      source.start(at, this.#offset);
      return { source, volume };
    });
    voices[0].source.onended = () => {
      for (const { volume } of voices) volume.disconnect();
      if (voices !== this.#voices) return;
      this.#fallSilent();
      this.onEnded();
      this.onChange();
    };
    this.#voices = voices;
    this.#startedAt = at;
    this.#ticker = setInterval(() => this.onChange(), TICK_MS);
  }

  /**
   * In short ramps, because setValueCurveAtTime throws where a late curve overlaps the next.
   * @param {number} index
   * @param {"in" | "out"} way
   * @param {number} at
   * @returns {number} when the fade ends
   */
  #fade(index, way, at) {
    const { gain } = this.#voices[index].volume;
    gain.setValueAtTime(way === "in" ? 0 : 1, at);
    for (let step = 1; step <= FADE_STEPS; step++) {
      const share = step / FADE_STEPS;
      gain.linearRampToValueAtTime(raisedCosine(way === "in" ? share : 1 - share), at + share * FADE_SECONDS);
    }
    this.#fadedAt = at + FADE_SECONDS;
    return this.#fadedAt;
  }
}
