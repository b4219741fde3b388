"""Which column is which. A known name is taken as it is. Anything else is only offered to the user as a guess."""

import re
from collections.abc import Collection
from itertools import combinations

import pandas as pd

from kolisten.evaluation.files.text import loose
from kolisten.evaluation.votes.importers.clip_names import audio_columns, likeliest_form
from kolisten.evaluation.votes.importers.pairs import SIDES
from kolisten.evaluation.votes.importers.scores import holds_scores
from kolisten.evaluation.votes.importers.sheet import IDS, PAIR, Sheet

ALIASES = {
    "listener": (
        "listener_id", "rater", "rater_id", "participant", "participant_id", "청취자", "평가자", "session_uuid",
        "WorkerId", "subject_id", "prolific_pid",
    ),
    "system": ("system_id", "model", "시스템", "모델", "rating_stimulus"),
    "sentence": ("sentence_id", "utterance", "utterance_id", "문장 번호", "문장", "trial_id"),
    "score": ("rating", "mos", "점수", "rating_score", "cmos"),
    "reference": ("ref", "정답", "원문"),
    "heard": ("hyp", "받아쓰기"),
    "system_a": ("model_a", "시스템 A", "모델 A"),
    "system_b": ("model_b", "시스템 B", "모델 B"),
    "winner": ("preferred", "preference", "선호"),
    "timestamp": ("타임스탬프",),
}  # fmt: skip

# Parts of names, the likeliest first.
_HINTS = {
    "listener": "listen rater judge annotat evaluator particip subj worker user respondent session who pid 참가 이름",
    "system": "system sys synth voice model engine method cond tts vocoder algo codec 음성 목소리 엔진",
    "sentence": "sent utt item sample text prompt stim trial clip file question 문장 문항",
    "score": "score rating mos natural qualit overall grade answer response value vote 점수 평가",
    "winner": "win choice chose prefer select vote answer response 선택",
    "reference": "ref target truth sentence text prompt 문장",
    "heard": "heard typed hyp transcri answer response 응답",
}
_NO_SCORE = re.compile(
    r"(?i)(?:\b|_)(?:id|no|age|rt|index|order|round|trial)(?:\b|_)|time|dur|second|unnamed|나이|번호"
)
_NOT_SYSTEMS = ("time", "seconds", "kind", "study", "speaker", "category")
_ROWS_LOOKED_AT = 5000


def score_columns(sheet: Sheet, among: Collection[str]) -> list[str]:
    """The columns that may hold the score, the likeliest first."""
    found = [name for name in among if holds_scores(sheet.text(name))]
    return sorted(found, key=lambda name: (bool(_NO_SCORE.search(name)), _rank(name, "score")))


def guess_columns(sheet: Sheet) -> dict[str, str]:
    """What to declare for the columns that the table lacks."""
    sheet = sheet.holding(sheet.table.head(_ROWS_LOOKED_AT))
    free = [name for name in sheet.table.columns if name not in (*ALIASES, "time") and (sheet.text(name) != "").any()]
    guess: dict[str, str] = {}

    def take(role: str, names: Collection[str]) -> None:
        if not sheet.has(role) and role not in guess and (left := [n for n in names if n not in guess.values()]):
            guess[role] = left[0]

    def has(*roles: str) -> bool:
        return all(sheet.has(role) or role in guess for role in roles)

    scores = score_columns(sheet, free)
    if pair := _pair(sheet, [name for name in (*PAIR, "system", *free) if sheet.has(name) and name not in scores]):
        for role, name in zip(PAIR, pair, strict=True):
            take(role, [name])
        answers = {*SIDES, *(loose(system) for name in pair for system in sheet.text(name).unique())}
        take("winner", [n for n in free if n not in pair and set(map(loose, sheet.text(n).unique())) <= {*answers, ""}])
    if not has("winner") and not has("score"):
        typed = [name for name in ("sentence", *free) if sheet.has(name) and _holds_sentences(sheet.text(name))]
        if len(typed) + sheet.has("reference") + sheet.has("heard") > 1:
            take("heard", _hinted([name for name in typed if name != "sentence"], "heard") or typed[-1:])
            take("reference", [*_hinted(typed, "reference"), *typed])
    likely_scores = [name for name in scores if not _NO_SCORE.search(name)]
    ids = [name for name in free if name not in likely_scores[:1] or _rank(name, "score") == _UNHINTED]
    take("listener", _hinted(ids, "listener"))
    if not pair and not sheet.has("clip") and "systems" not in sheet.declared.columns:
        take("system", _hinted([name for name in _varying(sheet, ids) if name not in audio_columns(sheet)], "system"))
        if not has("system"):
            take("clip", sorted(audio_columns(sheet), key=lambda name: -sheet.text(name).nunique()))
    if not has("clip") and not has("reference", "heard"):
        take("sentence", _hinted(ids, "sentence"))

    # Without telling names, listeners are told by their runs of rows, and systems by being few.
    texts = [name for name in _varying(sheet, free) if name not in scores and name not in guess.values()]
    likely_scores = [name for name in likely_scores if name not in guess.values()]
    needs_system = not (pair or has("system") or has("clip") or "systems" in sheet.declared.columns)
    if needs_system and len(likely_scores) > 1 and not has("score") and len(texts) <= 2 - has("listener"):
        if form := likeliest_form(likely_scores):
            return {"clips": form} | {role: name for role, name in guess.items() if role == "listener"}
        guess["systems"], needs_system = ",".join(likely_scores), False
    take("listener", sorted(texts, key=lambda name: (sheet.text(name) != sheet.text(name).shift()).sum()))
    if needs_system:
        take("system", sorted(texts, key=lambda name: sheet.text(name).nunique()))
    if not has("clip") and not has("reference", "heard"):
        take("sentence", [*texts, *(name for name in scores if name not in likely_scores[:1])])
    if not (has("winner") or has("reference", "heard") or "systems" in {**guess, **sheet.declared.columns}):
        take("score", scores)
    return guess


def other_system(sheet: Sheet) -> str | None:
    """A column that is more likely to be the system than one in which every row has the same."""
    free = [name for name in sheet.table.columns if name not in (*ALIASES, "clip", "trial_type", *_NOT_SYSTEMS)]
    texts = [name for name in _varying(sheet, free) if not holds_scores(sheet.text(name))]
    if hinted := _hinted(texts, "system"):
        return hinted[0]
    if not sheet.has(*IDS) or not (votes := sheet.table[list(IDS)].astype("str")).duplicated().any():
        return None
    few = [name for name in texts if 2 * sheet.text(name).nunique() < len(votes) and all(sheet.text(name))]
    return next((name for name in few if not votes.assign(system=sheet.text(name).array).duplicated().any()), None)


_UNHINTED = 100


def _rank(name: str, role: str) -> int:
    return next((place for place, hint in enumerate(_HINTS[role].split()) if hint in loose(name)), _UNHINTED)


def _hinted(names: Collection[str], role: str) -> list[str]:
    return sorted((name for name in names if _rank(name, role) < _UNHINTED), key=lambda name: _rank(name, role))


def _varying(sheet: Sheet, names: Collection[str]) -> list[str]:
    return [name for name in names if sheet.text(name).nunique() > 1]


def _holds_sentences(column: "pd.Series[str]") -> bool:
    return bool(column[column != ""].str.contains(" ").mean() > 0.5) and not holds_scores(column)


def _pair(sheet: Sheet, names: list[str]) -> tuple[str, str] | None:
    """Two columns of systems, named alike: left and right, or voice1 and voice2."""
    if sheet.has(*PAIR):
        return PAIR
    sides = re.compile(r"^(?:left|right|first|second)|(?:left|right|[ab12])$")
    stems = {name: sides.sub("", loose(name)) for name in names if sides.search(loose(name)) or name == "system"}
    pairs = [pair for pair in combinations(stems, 2) if stems[pair[0]] == stems[pair[1]]]
    pairs = [pair for pair in pairs if not sheet.find(f"{stems[pair[0]]}3")]
    if not pairs:
        return None
    first, second = min(pairs, key=lambda pair: sheet.text(pair[0]).nunique())
    return (second, first) if first == "system_b" else (first, second)
