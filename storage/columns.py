"""The type of each column of a vote, for formats that need to be told."""

from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from evaluation.listening.records import Vote
from evaluation.scoring.marks import Entity

_DTYPES: dict[Any, str] = {bool: "bool", int: "int64", float: "float64"}


def _feature(annotation: Any) -> dict[str, Any]:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return _feature(next(argument for argument in arguments if argument is not NoneType))
    if origin is tuple:
        return {"list": features(Entity) if arguments[0] is Entity else "string"}
    # A Literal has the type of its values.
    return {"dtype": _DTYPES.get(type(arguments[0]) if arguments else annotation, "string")}


def features(model: type[Vote | Entity] = Vote) -> list[dict[str, Any]]:
    """In the form of a dataset card's `dataset_info.features`."""
    return [{"name": name, **_feature(field.annotation)} for name, field in model.model_fields.items()]
