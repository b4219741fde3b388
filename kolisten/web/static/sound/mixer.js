// Plays several clips in step, with one of them audible, so that switching leaves neither a gap nor a click.
const FADE_SECONDS = 0.005;
const LEAD_SECONDS = 0.02; // a change that is scheduled for "now" is already late, and would lose part of its fade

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
      samples[index] *= index / fade;
      samples[clip.length - 1 - index] *= index / fade;
    }
  }
  return copy;
}

export class Mixer {
  onEnded = () => {};
  /** The index of the audible clip, or -1 in silence. */
  audible = -1;
  #context = new AudioContext();
  #loops = true;
  /** @type {AudioBuffer[]} */
  #buffers = [];
  /** @type {{ source: AudioBufferSourceNode, volume: GainNode }[]} */
  #voices = [];
  #startedAt = 0;
  #switchedAt = 0;

  /** The length of the longest clip. */
  get seconds() {
    return this.#buffers[0]?.duration ?? 0;
  }

  /** For how long sound has been playing since the last silence, by the clock of the sound itself. */
  get elapsed() {
    return this.audible < 0 ? 0 : Math.max(0, this.#context.currentTime - this.#startedAt);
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
  }

  /**
   * Makes this clip the audible one, at the position that the last one had reached. It must be called from a tap.
   * @param {number} index
   */
  play(index) {
    // Without this, the silent switch of an iPhone mutes Web Audio.
    const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    const at = this.#nextChange();
    if (this.audible < 0) this.#start(at);
    else this.#fade(this.audible, 0, at);
    this.#fade(index, 1, at);
    this.audible = index;
    // It is "suspended" until the first tap, and on iOS "interrupted" after a call.
    if (this.#context.state !== "running") this.#context.resume();
  }

  stop() {
    if (this.audible < 0) return;
    const at = this.#nextChange();
    this.#fade(this.audible, 0, at);
    for (const { source } of this.#voices) source.stop(at + FADE_SECONDS);
    this.#voices = [];
    this.audible = -1;
  }

  #nextChange() {
    this.#switchedAt = Math.max(this.#context.currentTime + LEAD_SECONDS, this.#switchedAt + FADE_SECONDS);
    return this.#switchedAt;
  }

  /** @param {number} at */
  #start(at) {
    const context = this.#context;
    const voices = this.#buffers.map((buffer) => {
      const source = new AudioBufferSourceNode(context, { buffer, loop: this.#loops });
      const volume = new GainNode(context, { gain: 0 });
      source.connect(volume).connect(context.destination);
      source.start(at);
      return { source, volume };
    });
    voices[0].source.onended = () => {
      for (const { volume } of voices) volume.disconnect();
      if (voices !== this.#voices) return;
      this.onEnded();
      this.#voices = [];
      this.audible = -1;
    };
    this.#voices = voices;
    this.#startedAt = at;
  }

  /**
   * @param {number} index
   * @param {0 | 1} level
   * @param {number} at
   */
  #fade(index, level, at) {
    const { gain } = this.#voices[index].volume;
    gain.setValueAtTime(1 - level, at);
    gain.linearRampToValueAtTime(level, at + FADE_SECONDS);
  }
}
