"""summary.json, in which a run states its figures. The leaderboard publishes its keys but not its nesting."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, TypeAdapter, ValidationError

from kolisten.evaluation.analysis.rules import METHOD, Rules
from kolisten.evaluation.audit.figures import read_figure
from kolisten.evaluation.files.text import loose, parse_json, read_text
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.scoring.marks import Readings

SUMMARY = "summary.json"
FORMAT = 1
KEYS = {
    "model": ("modelname", "modelid"),
    "dataset": ("datasetname", "datasetid"),
    "n": ("nsamples", "numsamples", "samples"),
    "cer": (),
    "wer": (),
    "rtf": (),
}
_STANDARD = {alias: name for name, aliases in KEYS.items() for alias in aliases}
_FAILURES = ("fail", "error", "crash", "abort", "killed", "timeout", "실패")
_DEEPEST = 3

HeardBy = Literal["people", "simulated", "asr"]


class RecordedAnalysis(BaseModel):
    """All that a report's figures depend on besides the rows of its runs."""

    method: int
    rules: dict[str, Any]  # a `Rules`, whose fields may differ with the method

    @classmethod
    def of(cls, rules: Rules) -> Self:
        return cls(method=METHOD, rules=json.loads(json.dumps(asdict(rules), default=sorted)))

    def todays_rules(self) -> Rules | None:
        """None for figures that another method computed."""
        return TypeAdapter(Rules).validate_python(self.rules) if self.method == METHOD else None


class OwnRun(BaseModel):
    """What kolisten adds to the summary of a run that it writes, under the key "kolisten"."""

    format: int = FORMAT
    heard_by: HeardBy
    simulated: bool
    votes_sha256: str
    votes_file_sha256: str | None
    manifest_sha256: str | None
    rows_sha256: str
    scorers: dict[str, Readings]  # by signature, so that anyone can make the same scorer
    analysis: RecordedAnalysis | None = None


@dataclass(frozen=True)
class RunSummary:
    model: str = ""
    dataset: str = ""
    n: float | None = None
    cer: float | None = None
    wer: float | None = None
    rtf: float | None = None
    missing: tuple[str, ...] = ()
    says_failed: bool = False
    own: OwnRun | None = None


def read_summaries(path: Path) -> list[RunSummary]:
    """One for each model: a run may list several, or nest its figures under another key."""
    document = parse_json(read_text(path), path)
    results = list(_results(document, {}, path, _DEEPEST))
    if not results:
        outermost = document if isinstance(document, list) else [document]
        if not all(isinstance(item, dict) for item in outermost):
            raise InputError(f"{path}: this must be a JSON object with {', '.join(KEYS)}.")
        results = [_fields(item, path) for item in outermost or [{}]]
    return [summary_of(fields, str(path)) for fields in results]


def summary_of(fields: dict[str, Any], where: str) -> RunSummary:
    def figure(name: str) -> float | None:
        try:
            value = read_figure(str(fields.get(name)))
        except ValueError as error:
            raise InputError(f'{where}: {name} "{str(fields[name])[:40]}" {error}.') from None
        return None if math.isnan(value) else value

    own, error = fields.get("kolisten"), fields.get("error") or fields.get("failed")
    return RunSummary(
        model=str(fields.get("model") or "").strip(),
        dataset=str(fields.get("dataset") or "").strip(),
        n=figure("n"),
        cer=figure("cer"),
        wer=figure("wer"),
        rtf=figure("rtf"),
        missing=tuple(name for name in KEYS if name not in fields),
        says_failed=(
            str(fields.get("status")).strip().casefold().startswith(_FAILURES)
            or (isinstance(error, str | dict | bool) and bool(error))  # a number, as in "failed": 2, counts rows
            or any(fields.get(key) is False for key in ("ok", "success"))
        ),
        own=_own_run(own, where) if isinstance(own, dict) else None,
    )


def _own_run(fields: dict[str, Any], where: str) -> OwnRun:
    if fields.get("format") != FORMAT:
        raise InputError(f"{where}: this kolisten reads runs of format {FORMAT} only. Upgrade kolisten.")
    try:
        return OwnRun.model_validate(fields)
    except ValidationError as error:
        raise InputError(*explain(error, where)) from None


def _results(node: Any, outer: dict[str, Any], path: Path, depth: int) -> Iterator[dict[str, Any]]:
    """Each object that has a CER, with the fields of the objects around it."""
    if isinstance(node, list) and depth:
        for item in node:
            yield from _results(item, outer, path, depth - 1)
    elif isinstance(node, dict):
        fields = _fields(node, path)
        if "cer" in fields or "kolisten" in fields:
            yield outer | fields
        elif depth:
            # In {"results": {"whisper": {"cer": 0.1}}}, the innermost key names the model.
            named = "model" in fields or ("model" in outer and "filed" not in outer)
            for key, item in node.items():
                around = outer | fields | ({} if named else {"model": key, "filed": True})
                yield from _results(item, around, path, depth - 1)


def _fields(node: dict[str, Any], path: Path) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in node.items():
        name = loose(key)
        if name in KEYS and name in fields and fields[name] != value:
            raise InputError(f'{path}: "{name}" is given twice, with different values. Keep one.')
        fields[name] = value
    return {_STANDARD[name]: value for name, value in fields.items() if name in _STANDARD} | fields
