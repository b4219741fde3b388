// A comparison trial: two clips in the order dealt, and one answer that opens once both have been heard.
import { Playlist } from "../controls/playlist.js";
import { Scale } from "../controls/scale.js";

/** @param {import("./trial.js").TrialScreen} screen */
export function comparisonControls(screen) {
  const playlist = new Playlist(screen, { place: 0, name: "clip_first" }, { place: 1, name: "clip_second" });
  return [playlist, new Scale(screen, 0, () => playlist.missing())];
}
