"""Changes that an organiser makes to a study of tones."""

import json
from itertools import count

from kolisten.evaluation.building.loading import load_study
from tests.helpers import write_tone

_pitches = count(2000, 3)


def edited(folder, edit):
    path = folder / "manifest.json"
    manifest = json.loads(path.read_bytes())
    edit(manifest)
    path.write_text(json.dumps(manifest, ensure_ascii=False), encoding="utf-8")
    return load_study(folder)


def configured(folder, **settings):
    return edited(folder, lambda manifest: manifest["settings"].update(settings))


def recorded(folder, system, sentences=None):
    """Adds a system, or gives it new audio for these sentences, by default all."""

    def edit(manifest):
        for sentence, clip in {clip["sentence"]: clip for clip in manifest["clips"]}.items():
            if sentences is None or sentence in sentences:
                file = f"clips/{(pitch := next(_pitches))}.flac"
                write_tone(folder / file, pitch)
                others = [
                    each for each in manifest["clips"] if (each["system"], each["sentence"]) != (system, sentence)
                ]
                manifest["clips"] = [*others, clip | {"system": system, "file": file}]

    return edited(folder, edit)


def with_more_sentences(folder, count):
    """Every system says them."""

    def edit(manifest):
        systems, first = {clip["system"] for clip in manifest["clips"]}, len({c["sentence"] for c in manifest["clips"]})
        for number in range(first + 1, first + count + 1):
            for system in sorted(systems):
                write_tone(folder / (file := f"clips/{(pitch := next(_pitches))}.flac"), pitch)
                text = f"새 문장 {'나' * number}"
                manifest["clips"].append({"system": system, "sentence": f"s{number}", "text": text, "file": file})

    return edited(folder, edit)


def removed(folder, system):
    return edited(folder, lambda m: m.update(clips=[clip for clip in m["clips"] if clip["system"] != system]))


def with_new_reference(folder, sentence):
    def edit(manifest):
        for companion in manifest.get("companions", ()):
            if (companion["role"], companion["sentence"]) == ("reference", sentence):
                companion["file"] = f"companions/{(pitch := next(_pitches))}.flac"
                write_tone(folder / companion["file"], pitch)

    return edited(folder, edit)


def with_sentence_fields(folder, sentence, **fields):
    return edited(folder, lambda m: [clip.update(fields) for clip in m["clips"] if clip["sentence"] == sentence])
