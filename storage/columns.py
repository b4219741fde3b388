"""The type of each column of a record, for formats that need to be told."""

from collections.abc import Mapping, Sequence
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin

from pydantic import BaseModel

from kolisten.evaluation.trials.response import VOTES
from kolisten.evaluation.votes.columns import COLUMNS, Column
from kolisten.storage.stored import FLAT_COLUMNS, FOLDERS

if TYPE_CHECKING:
    import pyarrow as pa

Feature = dict[str, Any]  # one entry of a dataset card's `dataset_info.features`

_DTYPES: dict[Any, str] = {bool: "bool", int: "int64", float: "float64"}


def _type_of(annotation: Any) -> Feature:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin in (Union, UnionType, Annotated):
        return _type_of(next(argument for argument in arguments if argument is not NoneType))
    if origin is tuple:
        return {"list": _type_of(arguments[0])["dtype"] if arguments[0] in (str, *_DTYPES) else features(arguments[0])}
    # A Literal has the type of its values.
    return {"dtype": _DTYPES.get(type(arguments[0]) if arguments else annotation, "string")}


def features(model: type[BaseModel]) -> list[Feature]:
    return [{"name": name, **_type_of(field.annotation)} for name, field in model.model_fields.items()]


def _features_of(columns: Mapping[str, Column]) -> list[Feature]:
    return [{"name": name, **_type_of(column.type)} for name, column in columns.items()]


def stored_features(folder: str) -> list[Feature]:
    return _features_of(FLAT_COLUMNS) if folder == VOTES else features(FOLDERS[folder])


def arrow_schema(columns: Sequence[Feature]) -> "pa.Schema":
    import pyarrow as pa

    def arrow_type(column: Feature) -> pa.DataType:
        if "dtype" in column:
            return pa.type_for_alias(column["dtype"])
        item = column["list"]
        return pa.list_(pa.type_for_alias(item) if isinstance(item, str) else pa.struct(arrow_schema(item)))

    return pa.schema([(column["name"], arrow_type(column)) for column in columns])


VOTE_COLUMNS = _features_of(COLUMNS)
