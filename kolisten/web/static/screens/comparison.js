// A comparison trial: two clips in the order dealt, and one answer.
import { Playlist } from "../controls/playlist.js";
import { Scale } from "../controls/scale.js";

/** @type {import("./trial.js").Kind} */
export const comparison = {
  controls(screen) {
    const playlist = new Playlist(screen, { place: 0, name: "clip_first" }, { place: 1, name: "clip_second" });
    return [playlist, new Scale(screen, 0, playlist)];
  },
  steps: () => ["step_comparison"],
};
