"""`kolisten configure`"""

import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from kolisten.evaluation.files.text import loose
from kolisten.evaluation.study.settings import Reveal

_SITTING, _WELCOME, _CHECKS, _CROWD, _TEXTS = "Sitting", "Before the test", "Attention checks", "Paid crowd", "Texts"
_TEST, _PLAN, _WHO = "The test", "When to stop", "Who may vote"


def _option(panel: str, about: str, metavar: str | None = None) -> Any:
    return typer.Option(help=about, metavar=metavar, rich_help_panel=panel, show_default=False)


def _note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)


def configure(
    study: Annotated[Path, typer.Argument(help="The study's folder.")],
    off: Annotated[list[str] | None, typer.Option(metavar="SETTING", help="Put a setting back to its default.")] = None,
    test: Annotated[
        str | None, _option(_TEST, "One of `dictation`, `mos`, `smos`, `cmos`, `ab` and `mushra`.", "NAME")
    ] = None,
    scale: Annotated[str | None, _option(_TEST, "The ends of a rating's scale, as in 1-7.", "LOW-HIGH")] = None,
    ask: Annotated[str | None, _option(_TEST, "The question above the scale, as `한국어 // English`.")] = None,
    labels: Annotated[
        str | None, _option(_TEST, "The scale's labels, lowest first: `나쁨 // Bad | 좋음 // Good`.")
    ] = None,
    dictation: Annotated[bool | None, _option(_TEST, "Have listeners also type what they heard.")] = None,
    baseline: Annotated[str | None, _option(_TEST, "Compare every other system with this one only.", "NAME")] = None,
    language: Annotated[str | None, _option(_TEST, "The language of the sentences, such as en.", "CODE")] = None,
    listeners: Annotated[int | None, _option(_PLAN, "Listeners after which the study closes.")] = None,
    stop_when: Annotated[
        str | None, _option(_PLAN, "Close once the best system is known, or once every pair is.", "best|settled")
    ] = None,
    margin: Annotated[
        list[str] | None, _option(_PLAN, "Systems that are closer than this are alike, as in score=0.3.", "MEASURE=X")
    ] = None,
    invited: Annotated[bool | None, _option(_WHO, "Accept votes only through links from `kolisten invite`.")] = None,
    drop_hasty: Annotated[bool | None, _option(_WHO, "Do not count votes that came before the clip could end.")] = None,
    recruitment: Annotated[str | None, _option(_WHO, "How listeners were found, for the methods paragraph.")] = None,
    reveal: Annotated[Reveal | None, _option(_SITTING, "What a listener sees after a vote.")] = None,
    sitting: Annotated[int | None, _option(_SITTING, "Trials in a sitting.")] = None,
    max_plays: Annotated[int | None, _option(_SITTING, "Plays allowed for a clip.")] = None,
    target_votes: Annotated[int | None, _option(_PLAN, "Votes for each clip after which the study closes.")] = None,
    scales: Annotated[str | None, _option(_SITTING, "Scales in place of the one score.", "naturalness,clarity")] = None,
    consent: Annotated[Path | None, _option(_WELCOME, "A text file that listeners must agree to.")] = None,
    consent_en: Annotated[Path | None, _option(_WELCOME, "Its English version.")] = None,
    question: Annotated[
        list[str] | None,
        _option(_WELCOME, "`native`, `headphones` or `id=question | choice | choice`. Repeat it to give them all."),
    ] = None,
    sound_check: Annotated[bool | None, _option(_WELCOME, "Have listeners test their sound.")] = None,
    practice: Annotated[int | None, _option(_WELCOME, "Practice clips, which are not counted.")] = None,
    attention_rate: Annotated[float | None, _option(_CHECKS, "Their share of a sitting, such as 0.1.")] = None,
    attention_max_cer: Annotated[float | None, _option(_CHECKS, "The highest CER that passes one.")] = None,
    attention_failures: Annotated[int | None, _option(_CHECKS, "Failures allowed before exclusion.")] = None,
    spoken_checks: Annotated[
        int | None, _option(_CHECKS, "Make this many checks that say which score to choose. 0 removes them.", "N")
    ] = None,
    check_voice: Annotated[
        str | None,
        _option(_CHECKS, "Who speaks them: an engine as in `build`, or a folder. Default: espeak.", "SOURCE"),
    ] = None,
    crowd_parameter: Annotated[
        str | None, _option(_CROWD, "The link's parameter for a participant's id; PROLIFIC_PID unless given.")
    ] = None,
    completion_code: Annotated[str | None, _option(_CROWD, "Shown once a participant's votes are safe.")] = None,
    completion_url: Annotated[str | None, _option(_CROWD, "Where a participant goes then.")] = None,
    restricted: Annotated[bool | None, _option(_TEXTS, "Keep the references out of what is published.")] = None,
    counter: Annotated[
        list[str] | None, _option(_TEXTS, "A counter's numbers: sino, native or both.", "포=native")
    ] = None,
    unit: Annotated[list[str] | None, _option(_TEXTS, "A unit's readings.", "IU=아이유,단위")] = None,
    letters: Annotated[list[str] | None, _option(_TEXTS, "An acronym's readings.", "PET=펫")] = None,
) -> None:
    """Change a study's settings, and print them."""
    from kolisten.evaluation.building.configure import configure_study
    from kolisten.evaluation.building.setting_checks import setting_warnings
    from kolisten.evaluation.building.setting_forms import (
        describe,
        parse_questions,
        parse_readings,
        parse_wording,
        read_consent,
    )
    from kolisten.evaluation.building.spoken_checks import parse_checks
    from kolisten.evaluation.study.manifest_file import read_manifest
    from kolisten.evaluation.study.scales import parse_margins

    given = {
        "test": test and loose(test),
        "scale": scale,
        "ask": None if ask is None else parse_wording(ask),
        "labels": None if labels is None else [parse_wording(label) for label in labels.split("|")],
        "dictation": dictation,
        "baseline": baseline,
        "language": language,
        "listeners": listeners,
        "stop_when": stop_when,
        **{f"margins.{name}": size for name, size in parse_margins(margin or []).items()},
        "invited": invited,
        "drop_hasty": drop_hasty,
        "recruitment": recruitment,
        "reveal": reveal,
        "sitting": sitting,
        "max_plays": max_plays,
        "target_votes": target_votes,
        "scales": None if scales is None else list(dict.fromkeys(scales.lower().replace(",", " ").split())),
        "consent.ko": consent and read_consent(consent),
        "consent.en": consent_en and read_consent(consent_en),
        "questions": question and parse_questions(question),
        "sound_check": sound_check,
        "practice": practice,
        "attention.rate": attention_rate,
        "attention.max_cer": attention_max_cer,
        "attention.allowed_failures": attention_failures,
        "crowd.parameter": crowd_parameter,
        "crowd.completion_code": completion_code,
        "crowd.completion_url": completion_url,
        "restricted": restricted,
        **parse_readings(counter or [], unit or [], letters or []),
    }
    changes = {path: value for path, value in given.items() if value is not None}
    checks = parse_checks(spoken_checks, check_voice)
    settings = configure_study(study.expanduser(), changes, off or [], checks, _note)
    print(*describe(settings), sep="\n")
    for warning in setting_warnings(read_manifest(study.expanduser())):
        print(f"warning: {warning}", file=sys.stderr)
