"""Which column is which. A known name is taken as it is. Anything else is only offered to the user as a guess."""

import re
from collections.abc import Collection
from itertools import combinations

import pandas as pd

from kolisten.evaluation.files.text import loose
from kolisten.evaluation.votes.columns import DICTATION_COLUMNS
from kolisten.evaluation.votes.importers.clip_names import audio_columns, likeliest_form
from kolisten.evaluation.votes.importers.pairs import SIDES
from kolisten.evaluation.votes.importers.scores import has_texts, holds_scores
from kolisten.evaluation.votes.importers.sheet import IDS, NO_COLUMN, PAIR, Sheet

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
_NO_SYSTEM = re.compile(r"(?i)gender|sex|speaker|accent|lang|sha256|hash|^clip$|^trial_type$|성별")
_BOOKKEEPING = re.compile(r"(?i)^(?:hit|assignment)|time|date")
_QUESTION = re.compile(
    r"(?i)(?:question|scale|metric|measure|aspect|dimension|criterion|attribute|test|task|rating)[ _]?(?:type|name)?"
    r"|질문|척도|평가 ?항목"
)
_ASPECT = re.compile(r"(?i)naturalness|similarity|intelligibility|^quality$|^[sc]mos$|자연성|유사도|명료도")
_MOST_QUESTIONS = 10
_ROWS_LOOKED_AT = 5000
_MOST_HINTED = 4  # columns; more, such as sample1 to sample20, are the clips of a wide table
_UNHINTED = 100  # the rank of a name that holds no hint


def score_columns(sheet: Sheet, among: Collection[str]) -> list[str]:
    """The columns that may hold the score, the likeliest first."""
    found = [name for name in among if holds_scores(sheet.text(name))]
    return sorted(found, key=lambda name: (bool(_NO_SCORE.search(name)), _rank(name, "score")))


class _Guess:
    """The meanings given so far to a table's unknown columns."""

    def __init__(self, sheet: Sheet) -> None:
        self.sheet = sheet
        self.columns: dict[str, str] = {}
        known = {*ALIASES, "clip", "time"} - (set() if has_texts(sheet) else {"reference"})
        unknown = [name for name in sheet.table.columns if name not in known]
        self._unknown = [name for name in unknown if (sheet.text(name) != "").any()]
        self.scores = score_columns(sheet, self._unknown)

    def has(self, *roles: str) -> bool:
        return all(self.sheet.has(role) or role in {**self.columns, **self.sheet.declared.columns} for role in roles)

    def take(self, role: str, names: Collection[str]) -> None:
        """The first of `names` that is still free gets the role, unless another column has it."""
        free = [name for name in names if name == NO_COLUMN or name not in self.columns.values()]
        if free and not self.has(role):
            self.columns[role] = free[0]

    @property
    def free(self) -> list[str]:
        return [name for name in self._unknown if name not in self.columns.values()]

    @property
    def likely_scores(self) -> list[str]:
        return [name for name in self.scores if name in self.free and not _NO_SCORE.search(name)]

    @property
    def lacks_system(self) -> bool:
        return not any(map(self.has, ("system", "system_a", "clip", "systems", "clips")))

    @property
    def lacks_sentence(self) -> bool:
        pair_names_clips = self.columns.get("system_b") in audio_columns(self.sheet)
        return not (self.has("clip") or self.has("reference", "heard") or pair_names_clips)


def guess_columns(sheet: Sheet) -> dict[str, str]:
    """What to declare for the columns that the table lacks."""
    guess = _Guess(sheet.holding(sheet.table.head(_ROWS_LOOKED_AT)))
    _guess_pair(guess)
    if not guess.has("winner") and not guess.has("score"):
        _guess_dictation(guess)
    _guess_ids_by_name(guess)
    guess.columns |= _wide_layout(guess)
    _guess_ids_by_content(guess)
    if not any(
        guess.has(*roles) for roles in (["winner"], ["reference", "heard"], ["systems"], ["listeners"], ["clips"])
    ):
        guess.take("score", guess.scores)
    return guess.columns


def _guess_pair(guess: _Guess) -> None:
    sheet = guess.sheet
    names = [name for name in (*PAIR, "system", *guess.free) if sheet.has(name) and name not in guess.scores]
    if pair := _pair(sheet, names):
        for role, name in zip(PAIR, pair, strict=True):
            guess.take(role, [name])
        answers = {"", *SIDES, *(loose(system) for name in pair for system in sheet.text(name).unique())}
        guess.take("winner", [name for name in guess.free if set(map(loose, sheet.text(name).unique())) <= answers])
        guess.take("winner", _hinted([name for name in guess.free if 1 < sheet.text(name).nunique() <= 3], "winner"))


def _guess_dictation(guess: _Guess) -> None:
    sheet = guess.sheet
    typed = [name for name in ("sentence", *guess.free) if sheet.has(name) and _holds_sentences(sheet.text(name))]
    if len(typed) + sheet.has("reference") + sheet.has("heard") > 1:
        last = typed[-1:] if len(typed) <= 2 else []
        guess.take("heard", _hinted([name for name in typed if name != "sentence"], "heard") or last)
        guess.take("reference", [*_hinted(typed, "reference"), *typed] if guess.has("heard") else [])


def _guess_ids_by_name(guess: _Guess) -> None:
    sheet, files = guess.sheet, audio_columns(guess.sheet)
    score = _hinted(guess.likely_scores[:1], "score")
    ids = [name for name in guess.free if name not in (*score, *files)]
    guess.take("listener", _hinted(ids, "listener"))
    if guess.lacks_system:
        guess.take("system", _hinted(_varying(sheet, ids), "system"))
    if guess.lacks_system:
        guess.take("clip", sorted(files, key=lambda name: -sheet.text(name).nunique()))
    if guess.lacks_sentence and len(_hinted(ids, "sentence")) <= _MOST_HINTED:
        guess.take("sentence", [*_hinted(ids, "sentence"), *files])


def _wide_layout(guess: _Guess) -> dict[str, str]:
    """Several columns of scores, and none that could name the system, are a column for each clip or system.

    With nothing that could name the listener, they are a column for each listener.
    """
    scores = guess.likely_scores
    if len(scores) > 2 and not (guess.lacks_system or guess.has("score") or guess.has("listener") or _ids(guess)):
        return {} if _hinted(scores, "score") else {"listeners": ",".join(scores)}
    if not guess.lacks_system or len(scores) < 2 or guess.has("score") or len(_ids(guess)) > 2 - guess.has("listener"):
        return {}
    form = None if guess.has("sentence") else likeliest_form(scores)
    return {"clips": form} if form else {"systems": ",".join(scores)}


def _guess_ids_by_content(guess: _Guess) -> None:
    """Without telling names, listeners are told by their runs of rows, and systems by being few."""
    text = guess.sheet.text
    if (guess.has("clips") and not guess.has("score")) or (guess.has("listeners") and not guess.lacks_sentence):
        return  # the wide layout gives the ids
    guess.take("listener", sorted(_ids(guess), key=lambda name: (text(name) != text(name).shift()).sum()))
    if guess.lacks_system:
        guess.take("system", [*sorted(_ids(guess), key=lambda name: text(name).nunique()), NO_COLUMN])
    if guess.lacks_sentence:
        numbers = [name for name in guess.scores if name not in guess.likely_scores[:1]] * (not guess.has("systems"))
        guess.take("sentence", [*_ids(guess), *_varying(guess.sheet, numbers), NO_COLUMN])
    guess.take("listener", [] if guess.has("listeners") else [NO_COLUMN])


def _ids(guess: _Guess) -> list[str]:
    """The free columns that could be ids, whatever they are called."""
    others = {*guess.scores, *audio_columns(guess.sheet)}
    return [name for name in _varying(guess.sheet, guess.free) if name not in others and not _BOOKKEEPING.search(name)]


def other_system(sheet: Sheet) -> str | None:
    """A column that is more likely to be the system than one in which every row has the same."""
    free = [
        name
        for name in sheet.table.columns
        if name not in (*ALIASES, *DICTATION_COLUMNS) and not _NO_SYSTEM.search(name)
    ]
    free = [name for name in free if name not in audio_columns(sheet)]
    texts = [name for name in _varying(sheet, free) if not holds_scores(sheet.text(name))]
    if hinted := _hinted(texts, "system"):
        return hinted[0]
    if not sheet.has(*IDS) or not (votes := sheet.table[list(IDS)].astype("str")).duplicated().any():
        return None
    few = [name for name in texts if 2 * sheet.text(name).nunique() < len(votes) and all(sheet.text(name))]
    return next((name for name in few if not votes.assign(system=sheet.text(name).array).duplicated().any()), None)


def question_column(sheet: Sheet) -> str | None:
    """A column that says which question a row's score answers, such as naturalness or similarity."""
    for name in filter(_QUESTION.fullmatch, sheet.table.columns):
        asked = sheet.text(name)
        if 1 < asked.nunique() <= _MOST_QUESTIONS and not holds_scores(asked):
            votes = pd.DataFrame({key: sheet.text(key).array for key in (*IDS, *PAIR) if sheet.has(key)})
            told_apart = votes.duplicated().sum() - votes.assign(asked=asked.array).duplicated().sum()
            if 4 * told_apart > len(votes) or any(map(_ASPECT.search, asked.unique())):
                return name
    return None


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
