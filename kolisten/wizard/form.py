"""The form of settings. It has a field for each option in the definition of the settings."""

from collections.abc import Mapping
from typing import Any, cast

import gradio as gr
from gradio.components import Component

from kolisten.evaluation.building.setting_forms import as_typed, by_name
from kolisten.evaluation.study.listening_tests import TESTS
from kolisten.evaluation.study.options import Option
from kolisten.evaluation.study.settings import OPTIONS, Settings
from kolisten.wizard.words import Words

_MAIN = ("test", "ask", "baseline", "sitting", "listeners", "sound_check")
_ANSWERS = {"": None, "yes": True, "no": False}


class SettingsForm:
    def __init__(self, say: Words) -> None:
        self._say = say
        self._fields = {option: self._field(option) for path in _MAIN for option in OPTIONS if option.path == path}
        with gr.Accordion(say("more_settings"), open=False):
            self.same_question = gr.Checkbox(label=say("same_question"))
            for heading in dict.fromkeys(option.heading for option in OPTIONS):
                with gr.Accordion(heading.read_in(say.language), open=False):
                    rest = [option for option in OPTIONS if option.heading == heading and option not in self._fields]
                    self._fields |= {option: self._field(option) for option in rest}
        self.fields = list(self._fields.values())
        by_path = {option.path: field for option, field in self._fields.items()}
        self.test, self.sitting = cast("gr.Radio", by_path["test"]), cast("gr.Textbox", by_path["sitting"])

    def _field(self, option: Option) -> Component:
        say = self._say
        if option.path == "test":
            tests = [(say(f"test_{name}"), name) for name in TESTS]
            return gr.Radio(tests, label=say("which_test"), info=say("hint_test"), elem_id="tests")
        label = option.label.read_in(say.language)
        hint = next((say(key) for key in (f"hint_{option.path}", f"hint_{option.form}") if key in say), None)
        if _is_left_to_the_test(option):
            return gr.Dropdown([(say(answer or "as_usual"), answer) for answer in _ANSWERS], label=label)
        if option.type is bool:
            return gr.Checkbox(label=label, info=hint)
        if option.choices and option.form == "plain":
            choices = [(say(f"choice_{choice}"), choice) for choice in option.choices]
            return gr.Dropdown([*[("—", "")] * (option.default is None), *choices], label=label)
        if option.path == "baseline":
            return gr.Dropdown([("—", "")], label=label, info=hint, allow_custom_value=True)
        # A number is text too, since a number field cannot be empty.
        lines = 4 if option.form == "document" else 2 if option.form in ("pairs", "questions") else 1
        example = option.sample and say("example", example=option.sample)
        return gr.Textbox(label=label, info=hint, placeholder=example, lines=lines)

    def showing(self, settings: Settings, systems: list[str]) -> dict[Component, Any]:
        updates = {}
        for option, field in self._fields.items():
            choices: dict[str, Any] = {"choices": [("—", ""), *systems]} if option.path == "baseline" else {}
            updates[field] = gr.update(value=_shown(option, settings), visible=_fits(option, settings.test), **choices)
        return updates | {self.same_question: False}

    def for_test(self, test: str) -> dict[Component, Any]:
        return {field: gr.update(visible=_fits(option, test)) for option, field in self._fields.items()}

    def changes(self, values: Mapping[Any, Any], settings: Settings) -> dict[str, Any]:
        """What `configure` must be given to make the study as the form shows it."""
        typed = {
            option: values[field] if _fits(option, values[self.test]) else None
            for option, field in self._fields.items()
        }
        read = {option: _read(option, value) for option, value in typed.items()}
        changed = {option.setting for option in read if read[option] != _read(option, _shown(option, settings))}
        given = by_name(
            {option: value for option, value in read.items() if option.setting in changed and value is not None}
        )
        # A setting of several parts starts afresh, so that a part that was deleted goes.
        several = {option.setting for option in OPTIONS if option.form == "pairs" or "." in option.path}
        afresh = (name for name in sorted(changed) if name not in given or name in several & settings.model_fields_set)
        others = {"off": list(afresh), "same_question": values[self.same_question]}
        return given | {name: value for name, value in others.items() if value}


def _fits(option: Option, test: str) -> bool:
    return test not in TESTS or option.path not in TESTS[test].refuses


def _is_left_to_the_test(option: Option) -> bool:
    return option.type is bool and option.default is None


def _shown(option: Option, settings: Settings) -> str | bool:
    typed = as_typed(option, settings)
    if _is_left_to_the_test(option):
        return next(answer for answer, value in _ANSWERS.items() if value is typed)
    return typed if isinstance(typed, bool) else "" if typed is None else str(typed)


def _read(option: Option, value: str | bool | None) -> Any:
    if isinstance(value, bool) or not (text := (value or "").strip()):
        return value if isinstance(value, bool) else None
    if _is_left_to_the_test(option):
        return _ANSWERS[text]
    if option.type is not str:
        try:
            return option.type(text)
        except ValueError:
            return text  # `configure` says what is wrong with it
    return [line for line in text.splitlines() if line.strip()] if option.repeats else text
