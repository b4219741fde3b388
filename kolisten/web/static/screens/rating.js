// A rating trial: one clip, perhaps after a reference, perhaps typed, and rated on one or more scales.
import { Dictation } from "../controls/dictation.js";
import { Playlist } from "../controls/playlist.js";
import { Scale } from "../controls/scale.js";

/** @type {import("./trial.js").Kind} */
export const rating = {
  controls(screen) {
    const { has_reference, dictates, scales_asked } = screen.study;
    const playlist = has_reference
      ? new Playlist(screen, { place: "reference", name: "clip_reference" }, { place: 0, name: "clip_rated" })
      : new Playlist(screen, { place: 0 });
    const scales = scales_asked.map((_, index) => new Scale(screen, index, playlist));
    return [playlist, ...(dictates ? [new Dictation(screen)] : []), ...scales];
  },
  steps: (study) => [study.has_reference && "step_reference", study.dictates && `typing_hint:${study.language}`],
};
