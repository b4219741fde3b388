"""Studies of tones for any of the listening tests."""

import json

from kolisten.evaluation.building.configure import configure_study
from tests.helpers import SENTENCES, write_study, write_tone


def write_test_study(folder, test, sentences=SENTENCES, systems=("alpha", "bravo"), reference_rate=22050, **settings):
    """Like `write_study`, with a reference for each sentence, and the anchors and ruined clips that `test` needs."""
    manifest = write_study(folder, sentences, systems) / "manifest.json"
    document = json.loads(manifest.read_text("utf-8"))
    document["companions"] = []
    for number in range(1, len(sentences) + 1):
        file = f"companions/reference/s{number}.flac"
        write_tone(folder / file, pitch=150 + number, rate=reference_rate)
        document["companions"].append({"role": "reference", "sentence": f"s{number}", "file": file})
    manifest.write_text(json.dumps(document, ensure_ascii=False), encoding="utf-8")
    configure_study(folder, {"test": test, **settings})
    return folder
