"""The type of each column of a record, for formats that need to be told."""

from types import NoneType, UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel

Feature = dict[str, Any]

_DTYPES: dict[Any, str] = {bool: "bool", int: "int64", float: "float64"}


def _type_of(annotation: Any) -> Feature:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return _type_of(next(argument for argument in arguments if argument is not NoneType))
    if origin is tuple:
        return {"list": "string" if arguments[0] is str else features(arguments[0])}
    # A Literal has the type of its values.
    return {"dtype": _DTYPES.get(type(arguments[0]) if arguments else annotation, "string")}


def features(model: type[BaseModel]) -> list[Feature]:
    """In the form of a dataset card's `dataset_info.features`."""
    return [{"name": name, **_type_of(field.annotation)} for name, field in model.model_fields.items()]
