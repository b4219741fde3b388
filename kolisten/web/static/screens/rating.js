// A rating trial: one clip, perhaps after a reference, perhaps typed, and rated on one or more scales.
import { Dictation } from "../controls/dictation.js";
import { Playlist } from "../controls/playlist.js";
import { Scale } from "../controls/scale.js";

/** @param {import("./trial.js").TrialScreen} screen */
export function ratingControls(screen) {
  const { has_reference, dictates, scales_asked } = screen.study;
  const playlist = has_reference
    ? new Playlist(screen, { place: "reference", name: "clip_reference" }, { place: 0, name: "clip_rated" })
    : new Playlist(screen, { place: 0 });
  const scales = scales_asked.map((_, index) => new Scale(screen, index));
  return [playlist, ...(dictates ? [new Dictation(screen)] : []), ...scales];
}
