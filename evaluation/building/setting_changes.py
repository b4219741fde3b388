"""Works out a study's settings after a change, without touching its files."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from kolisten.evaluation.building.setting_forms import by_path, with_native_question
from kolisten.evaluation.files.text import loose
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.scoring.languages import DEFAULT_LANGUAGE
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.settings import OPTIONS, Settings

# These describe the answers of one test, so another test starts without them.
_OF_ONE_TEST = ("scale", "scales", "ask", "labels", "dictation", "show_text", "margins")
# The manifest's key for the wording before the last, so that `same_question` can still be given afterwards.
_EARLIER_WORDING = "earlier_wording"


@dataclass(frozen=True, slots=True)
class Changed:
    settings: Settings
    document: dict[str, Any]  # the manifest with them, as it will be written
    notes: list[str]


def change_settings(
    manifest: Manifest,
    wishes: Mapping[str, Any],
    off: Sequence[str] = (),
    *,
    same_question: bool = False,
    is_new: bool = False,
) -> Changed:
    """Settings that are in `off`, or wished to be None, go back to their defaults first. A new study has no votes.

    The settings as they stand need not be valid, or a wrong one could never be put right.
    """
    written = manifest.document.get("settings") or {}
    if not isinstance(written, dict):
        raise InputError(*manifest.problems)
    _refuse_unknown(dict.fromkeys(off) | dict(wishes), written)
    changes = by_path({name: value for name, value in wishes.items() if value is not None})
    off = [loose(name) for name in (*off, *(name for name, value in wishes.items() if value is None))]
    before = Settings.tidy(written)
    outdated = _of_the_earlier_test(before, changes.get("test", "dictation" if "test" in off else ""))
    fields = {name: value for name, value in before.items() if loose(name) not in [*off, *map(loose, outdated)]}
    if isinstance(fields.get("consent"), str):
        fields["consent"] = {"ko": fields["consent"]}
    for path, value in changes.items():
        _set(fields, path.split(".", 2), value)
    if "consent.en" in changes and "ko" not in fields["consent"]:
        raise InputError("This is the English version of a consent text. Give the Korean with `consent`.")
    # A language that is no language is explained below, with the other faults.
    with suppress(InputError):
        asked_in = DEFAULT_LANGUAGE if "questions" in changes else before.get("language", DEFAULT_LANGUAGE)
        fields = with_native_question(fields, str(asked_in), str(fields.get("language", DEFAULT_LANGUAGE)))

    try:
        settings = Settings.model_validate(fields)
    except ValidationError as error:
        raise InputError(*explain(error, f"{manifest.path}, settings")) from None
    as_json, as_given = settings.model_dump(mode="json"), settings.model_dump(mode="json", exclude_unset=True)
    # Python may give a NumPy number or another study's wording, which JSON cannot hold.
    fields |= {name: as_given[name] for path in changes if (name := path.partition(".")[0]) in as_given}
    # A rule of exclusion is declared whole, so that a later default cannot change it.
    fields |= {name: as_json[name] for name in ("attention", "language") if name in fields}
    notes = []
    if dropped := [name for name in outdated if name not in fields]:
        notes.append(f"These settings were for the earlier test, and are back at their defaults: {', '.join(dropped)}.")
    changed = Changed(settings, manifest.document | {"settings": fields}, notes)
    if is_new:
        changed.document.pop(_EARLIER_WORDING, None)
        return changed
    return _with_question_settled(manifest, changed, same_question)


def _refuse_unknown(wishes: Mapping[str, Any], written: Collection[str]) -> None:
    if isinstance(wishes.get("test"), list | tuple):
        raise InputError(
            "A study has one test. Make another from the same clips, as in `smos = study.copy('smos', test='smos')`, "
            "and give listeners one link to both with `study.serve(smos)`."
        )
    known = {loose(name) for name in (*Settings.model_fields, *written)}
    # Only a whole setting can be switched off, so a path such as attention.rate needs a value.
    given = (name if value is None else name.partition(".")[0] for name, value in wishes.items())
    if unknown := [name for name in given if loose(name) not in known]:
        names = ", ".join(dict.fromkeys([*(option.setting for option in OPTIONS), "condition"]))
        raise InputError(f'There is no such setting as "{unknown[0]}". Choose from {names}.')


def _of_the_earlier_test(fields: dict[str, Any], new_test: object) -> list[str]:
    if not (test := TESTS.get(str(new_test))) or test.name == loose(str(fields.get("test", "dictation"))):
        return []
    return [name for name in fields if name in _OF_ONE_TEST or (name == "baseline" and name in test.refuses)]


def _set(fields: dict[str, Any], path: list[str], value: Any) -> None:
    for name in path[:-1]:
        fields[name] = dict(fields[name]) if isinstance(fields.get(name), dict) else {}
        fields = fields[name]
    for name in [name for name in fields if name.casefold() == path[-1].casefold()]:
        if name != path[-1] or value is None:
            del fields[name]
    if value is not None:
        fields[path[-1]] = value


def _with_question_settled(manifest: Manifest, changed: Changed, same_question: bool) -> Changed:
    """Votes count only on the present question. A new wording is another question, unless it is declared the same."""
    old, new, document = manifest.settings, changed.settings, dict(changed.document)
    earlier = document.pop(_EARLIER_WORDING, None)
    if new.wording_id != old.wording_id:
        only_reworded = new.model_copy(update={"ask": old.ask, "labels": old.labels}).wording_id == old.wording_id
        earlier = old.question_id if only_reworded else None
        if same_question and not only_reworded:
            raise InputError(
                "`same_question` is for a new wording of `ask` or `labels`. With another test, scale, language or "
                "display of the text, the answers mean something else. Nothing was changed."
            )
    if not earlier or earlier in new.question_ids:
        if same_question and len(new.wordings) == 1:
            raise InputError("`same_question` goes with a new wording of `ask` or `labels`, and there is none.")
        return Changed(new, document, changed.notes)
    if same_question:
        groups = [group for group in new.same_questions if earlier in group or new.wording_id in group]
        first = next((group for group in groups if earlier in group), (earlier,))
        same = (*(group for group in new.same_questions if group not in groups), (*first, *new.wordings))
        document["settings"] = document["settings"] | {"same_questions": same}
        return Changed(new.model_copy(update={"same_questions": same}), document, changed.notes)
    advice = (
        "The question has changed, so any votes on the earlier one no longer count. "
        "If only its wording changed, run `configure(STUDY, same_question=True)`."
    )
    notes = changed.notes + [advice] * (new.wording_id != old.wording_id)
    return Changed(new, document | {_EARLIER_WORDING: earlier}, notes)
