"""A programme: one or several studies that a listener takes in order, behind one link."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from kolisten.evaluation.problems import refuse
from kolisten.evaluation.study.model import Study
from kolisten.evaluation.study.settings import Crowd, Settings
from kolisten.evaluation.trials import trial_kind_for


class Programme:
    """`settings` has what the parts share: consent, questions, the sound check, the crowd and invitations.

    What only one part states holds for all. Parts that contradict or unblind each other raise InputError.
    """

    def __init__(self, studies: Sequence[Study]) -> None:
        self.studies = tuple(studies)
        refuse([*_repeats(studies)] or [*_conflicts(studies), *_unblindings(studies)] or [*_spoilings(studies)])
        self.settings = _shared([study.settings for study in studies])
        self.ids = tuple(dict.fromkeys(name for study in studies for name in study.ids))


def _shared(parts: Sequence[Settings]) -> Settings:
    crowds = [part.crowd.model_dump(exclude_defaults=True) for part in parts if part.crowd]
    return Settings(
        consent=next((part.consent for part in parts if part.consent), None),
        questions=tuple({question.id: question for part in parts for question in part.questions}.values()),
        sound_check=any(part.sound_check for part in parts),
        crowd=Crowd(**{name: value for crowd in crowds for name, value in crowd.items()}) if crowds else None,
        invited=any(part.invited for part in parts),
    )


def _repeats(studies: Sequence[Study]) -> Iterator[str]:
    for name, count in Counter(study.id for study in studies).items():
        if count > 1:
            folders = " and ".join(str(study.folder) for study in studies if study.id == name)
            yield (
                f'{folders} have the same id, "{name}", so their votes could not be told apart. Give each study once, '
                "and make a second test from the same clips with `configure(test=NAME, out=FOLDER)`."
            )


def _conflicts(studies: Sequence[Study]) -> Iterator[str]:
    stated: dict[str, dict[object, Study]] = defaultdict(dict)
    for study in studies:
        for what, value in _stated(study.settings):
            if value:
                stated[what].setdefault(value, study)
    for what, by_value in stated.items():
        if len(by_value) > 1:
            folders = " and ".join(str(study.folder) for study in by_value.values())
            yield f"{folders} differ in {what}, but listeners of one link share it. Make it the same in every part."


def _stated(settings: Settings) -> Iterable[tuple[str, object]]:
    yield "the consent text", settings.consent
    for question in settings.questions:
        yield f'the question "{question.id}"', question
    if crowd := settings.crowd:
        yield "the crowd's link parameter", crowd.parameter.casefold()
        yield "the completion code", crowd.completion_code
        yield "the completion URL", crowd.completion_url


def _unblindings(studies: Sequence[Study]) -> Iterator[str]:
    for earlier, later in combinations(studies, 2):
        if earlier.settings.revealed == "all" and _share_a_voice(earlier, later):
            yield (
                f"{earlier.folder} names the system after each vote, and {later.folder} then needs the same voices "
                "hidden. Put it last, or configure it with `reveal='none'`."
            )
        elif later.settings.dictates and (shown := _shown_texts(earlier) & _texts(later)):
            yield (
                f"{earlier.folder} shows {len(shown):,} of the sentences that listeners must then type in "
                f"{later.folder} without knowing them. Put {later.folder} first, or give it other sentences."
            )


def _spoilings(studies: Sequence[Study]) -> Iterator[str]:
    """Only a first hearing counts for CER, so a dictation must be left some sentences that are new."""
    for place, later in enumerate(studies):
        texts = {clip.text for clip in later.clips_to_deal("test")} if later.settings.dictates else set()
        heard = [(each, texts & _texts(each)) for each in studies[:place]]
        most = sum(min(each.settings.sitting, len(shared)) for each, shared in heard)
        if texts and most >= len(texts) and texts == set().union(*(shared for _, shared in heard)):
            yield (
                f"Listeners would hear all the sentences of {later.folder} in "
                f"{' and '.join(str(each.folder) for each, shared in heard if shared)}, and must then type them "
                f"without knowing them. Put {later.folder} first, or give it other sentences."
            )


def _share_a_voice(one: Study, other: Study) -> bool:
    recordings = {clip.sha256 for clip in one.clips}
    return bool(one.systems.keys() & other.systems.keys()) or any(clip.sha256 in recordings for clip in other.clips)


def _shown_texts(study: Study) -> set[str]:
    shows = trial_kind_for(study).shows_text or study.settings.revealed != "none"
    return {clip.text for clip in study.clips} if shows else set()


def _texts(study: Study) -> set[str]:
    return {clip.text for clip in study.clips if clip.kind != "practice"}
