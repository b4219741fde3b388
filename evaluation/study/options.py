"""How a setting is offered to people. The command line, the wizard's form and the manual's test all read these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel

from kolisten.evaluation.study.wording import Wording

# How a value is typed, where it is more than one number or word. `building.setting_forms` reads each form.
Form = Literal["plain", "wording", "wordings", "names", "pairs", "questions", "document"]


@dataclass(frozen=True, slots=True, eq=False)
class Option:
    """Stands in the annotation of a setting. The fields below `part` are filled in from that setting."""

    group: str  # `한국어 // English`, as is `about`
    about: str
    example: str = ""  # of a value, or NAME or FILE where none would help
    form: Form = "plain"
    flag: str = ""  # where it is not the setting's own name
    part: str = ""  # the key that it sets, where the setting is an object
    path: str = ""  # in the manifest's settings, as in attention.rate
    type: Any = str  # of a plain value: bool, int, float or str
    choices: tuple[str, ...] = ()
    default: Any = None

    @property
    def setting(self) -> str:
        return self.path.partition(".")[0]

    @property
    def label(self) -> Wording:
        return Wording.parse(self.about)

    @property
    def heading(self) -> Wording:
        return Wording.parse(self.group)

    @property
    def sample(self) -> str:
        return "" if self.example in ("NAME", "FILE") else self.example

    @property
    def repeats(self) -> bool:
        return self.form in ("names", "pairs", "questions")


def options_of(model: type[BaseModel], prefix: str = "") -> Iterator[Option]:
    for name, field in model.model_fields.items():
        types = list(_types_in(field.annotation))
        own = [option for option in field.metadata if isinstance(option, Option)]
        for option in own:
            path = ".".join(filter(None, [prefix, name, option.part]))
            yield replace(
                option,
                path=path,
                flag=option.flag or path.replace(".", "-").replace("_", "-"),
                type=types[0] if types[0] in (bool, int, float) and not option.example else str,
                choices=tuple(choice for choice in types if isinstance(choice, str)),
                default=None if field.is_required() or option.part else field.default,
            )
        if not own and isinstance(types[0], type) and issubclass(types[0], BaseModel):
            yield from options_of(types[0], name)


def _types_in(annotation: Any) -> Iterator[Any]:
    """The types and literal values inside an annotation."""
    parts = get_args(annotation)[: 1 if get_origin(annotation) is Annotated else None]
    for part in parts:
        yield from _types_in(part)
    if not parts:
        yield annotation
