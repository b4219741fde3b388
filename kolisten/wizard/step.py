"""What the wizard's steps share: how one runs its work, and how it shows the outcome."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import gradio as gr
from gradio.components import Component
from jinja2 import Environment

from kolisten import api
from kolisten.evaluation.problems import InputError, explain_failure
from kolisten.evaluation.study.model import MANIFEST
from kolisten.wizard.desk import Recipe
from kolisten.wizard.words import Words

_Item = TypeVar("_Item")
_MESSAGES = Environment(autoescape=True).from_string(Path(__file__).with_name("messages.html").read_text("utf-8"))
_LEVELS = ("error", "done", "warning", "note")  # in the order in which they are shown
_MOST_MESSAGES = 25


@dataclass
class Work:
    """One press of a button: what the page holds, and what it will be told."""

    say: Words
    folder: Path
    values: Mapping[Any, Any]  # by component
    bar: gr.Progress
    lines: list[str] = field(default_factory=list)
    updates: dict[Any, Any] = field(default_factory=dict)
    link: str = ""
    link_text: str = ""
    recipe: Recipe | None = None

    @property
    def progress(self) -> api.Progress:
        return api.Progress(self.lines.append, self._track)

    @property
    def has_study(self) -> bool:
        return (self.folder / MANIFEST).is_file()

    @property
    def study(self) -> api.Study:
        if not self.has_study:
            raise InputError(self.say("no_study"))
        return api.Study(self.folder, progress=self.progress)

    def tell(self, level: str, key: str, /, **values: object) -> None:
        self.lines.append(f"{level}: {self.say(key, **values)}")

    def _track(self, items: Sequence[_Item], description: str, /) -> Iterable[_Item]:
        for done, item in enumerate(items):
            self.bar((done, len(items)), self.say(description) if description in self.say else description)
            yield item

    def html(self) -> str:
        lines = (line.partition(": ") for line in dict.fromkeys(self.lines))
        levelled = [(a, b) if a in _LEVELS else ("note", a + colon + b) for a, colon, b in lines]
        levelled.sort(key=lambda line: _LEVELS.index(line[0]))
        messages = [(level, *self.say.plainly(text)) for level, text in levelled[:_MOST_MESSAGES]]
        if (more := len(levelled) - len(messages)) > 0:
            messages.append(("note", self.say("more_messages", count=more), ""))
        return _MESSAGES.render(messages=messages, link=self.link, link_text=self.link_text, say=self.say)


class Runner:
    """Connects events to work. It holds the parts of the page that every step uses."""

    def __init__(self, say: Words, folder: gr.Textbox, command: gr.Textbox, python: gr.Textbox) -> None:
        self.say, self.folder, self._command, self._python = say, folder, command, python

    def on(
        self,
        events: Sequence[Any],
        do: Callable[[Work], None],
        outcome: gr.HTML,
        inputs: Iterable[Component] = (),
        outputs: Iterable[Any] = (),
    ) -> Any:
        def run(values: dict[Any, Any], bar: gr.Progress = gr.Progress()) -> dict[Any, Any]:  # noqa: B008
            work = Work(self.say, Path(values[self.folder].strip() or "study").expanduser(), values, bar)
            try:
                do(work)
            except InputError as error:
                work.lines += [f"error: {problem}" for problem in error.problems]
            except OSError as error:
                work.lines.append(f"error: {explain_failure(error)}")
            if work.recipe:
                for box, line in ((self._command, work.recipe.command), (self._python, work.recipe.python)):
                    earlier = (values[box] or "").splitlines()
                    work.updates[box] = "\n".join(earlier if earlier[-1:] == [line] else [*earlier, line])
            return work.updates | {outcome: work.html()}

        recipe = (self._command, self._python)
        return gr.on(
            events,
            run,
            {self.folder, *recipe, *inputs},
            list({outcome, *recipe, *outputs}),
            show_progress_on=outcome,
            concurrency_id="wizard",  # one at a time, since all change the same study
            api_visibility="undocumented",
        )


def outcome_box(name: str) -> gr.HTML:
    return gr.HTML(elem_id=name, min_height=56, padding=False)
