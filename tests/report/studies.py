"""Studies of every kind of test, the records that their listeners would have left, and reports on them."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pandas as pd

from kolisten.environment import Environment
from kolisten.evaluation.building.loading import load_study
from kolisten.evaluation.trials import trial_kind_for
from kolisten.evaluation.votes.records import Enrolment, QuestionAnswer, StudyVersion
from kolisten.report.build import make_report
from kolisten.report.loading import Request
from kolisten.storage.database import Database
from tests.helpers import SENTENCES, write_study, write_tone
from tests.trials.answers import respond
from tests.votes.changes import edited

START = datetime(2026, 1, 1, tzinfo=UTC)
QUALITY = {"alpha": 0.8, "bravo": 0.5, "charlie": 0.2}  # from the bottom of a scale to its top
NATIVE = {"id": "native", "text": {"ko": "한국어가 모국어인가요?", "en": "Is Korean your native language?"}}
_HIDDEN = {"reference": 2, "anchor35": 0.1, "anchor70": 0.3}


def study_of(folder, test="mos", sentences=SENTENCES, systems=tuple(QUALITY), **settings):
    """A study of tones, with the references that its test needs. Its id is its folder's name."""
    write_study(folder, sentences, systems, test=test, **settings)
    roles = {"smos": ["reference"], "mushra": list(_HIDDEN)}.get(test, [])
    companions = [
        {"role": role, "sentence": f"s{number}", "file": f"companions/{role}-{number}.flac"}
        for role in roles
        for number in range(1, len(sentences) + 1)
    ]
    for place, companion in enumerate(companions):
        write_tone(folder / companion["file"], 1000 + 7 * place)
    edited(folder, lambda manifest: manifest.update(id=folder.name, title=folder.name, companions=companions))
    return load_study(folder)


def judgements(study, listeners=12, quality=QUALITY, first=0, lenience=0, **fields):
    """Each listener answers every trial of the study, a minute apart, and a day after the listener before.

    Proofreaders share the clips out, as a fault rate uses only each clip's first answer.
    """
    kind, scale, rng = trial_kind_for(study), study.settings.scales_asked[0], Random(first)

    def point(share):
        return round(scale.low + (scale.high - scale.low) * min(max(share + rng.gauss(0, 0.15), 0), 1))

    def answered(listener, position, item):
        clips = kind.arrange(item, rng, frozenset())
        kind.note_order(item, clips[0].system, 1)
        merit = [(_HIDDEN | quality)[clip.system] for clip in clips]
        shares = {
            clip: 0.5 + 0.6 * (merit[1] - merit[0]) if kind.relative else own + lenience
            for clip, own in zip(clips, merit, strict=True)
        }
        marks = (0,) if kind.seeks_faults and rng.random() > merit[0] + 0.2 else ()
        own = {
            "vote_id": f"{study.id}-{listener}-{position}", "position": position,
            "time": START + timedelta(days=listener, minutes=position),
        }  # fmt: skip
        return respond(kind, item, f"L{listener}", lambda clip: point(shares[clip]), clips, marks, **own | fields)

    return [
        answered(listener, position, item)
        for listener in range(first, first + listeners)
        for position, item in enumerate(kind.items("test"), 1)
        if not kind.seeks_faults or position % listeners == listener % listeners
    ]


def enrolments(study, natives=9, listeners=12):
    def answers(listener):
        return [QuestionAnswer(question="native", answer="예" if listener < natives else "아니요")]

    return [Enrolment(study=study.id, listener=f"L{n}", time=START, answers=answers(n)) for n in range(listeners)]


def version_of(study, time=START):
    return StudyVersion(study=study.id, time=time, manifest_sha256=study.manifest_sha256, manifest=study.manifest_text)


def document_in(folder):
    return json.loads((folder / "report.json").read_bytes())


def store(records, data_dir):
    with Database(data_dir) as database:
        database.add(records)


def report_of(votes, study=None, **request):
    """As the command makes it: from a file with a DataFrame's rows, or from a data folder with these records."""
    with TemporaryDirectory() as name:
        folder, file = Path(name), None
        if not isinstance(votes, pd.DataFrame):
            store(votes, folder)
        elif len(votes):
            votes.to_json(file := folder / "votes.jsonl", orient="records", lines=True, date_format="iso")
        return make_report(Environment(folder), Request(file, study, **request), lambda _: None)
