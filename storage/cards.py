"""Dataset cards. Their metadata tells `datasets` which files to load, and the type of each column."""

from collections.abc import Collection
from pathlib import Path
from string import Template
from typing import Any

from huggingface_hub import DatasetCard
from yaml import YAMLError

from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.trials.response import JUDGEMENTS, VOTES
from kolisten.storage.columns import stored_features
from kolisten.storage.stored import FOLDERS

CARD = "README.md"


def new_card(template: str, language: str, **fields: str) -> DatasetCard:
    """`language` is the study's code, or empty where no study is at hand."""
    text = Template(Path(__file__).with_name(template).read_text(encoding="utf-8"))
    speech = f"{language_for(language).name.en} speech" if language else "speech"
    card = DatasetCard(text.substitute(fields, speech=speech))
    card.data["language"] = [language] if language else None
    return card


def vote_repo_card(present: bytes | None, folders: Collection[str], language: str) -> bytes:
    """The card with a config for each of the `folders`. Its text, and whatever else its owner added, stay."""
    try:
        card = new_card("vote_repo_card.md", language) if present is None else DatasetCard(present.decode())
    except (YAMLError, ValueError):
        return present or b""
    # The first config is the default, and a config without files would keep the others from loading.
    held = sorted(folders, key=lambda folder: (folder != VOTES, folder != JUDGEMENTS, folder))
    configs = [
        {"config_name": _config_name(folder), "data_files": [{"split": "train", "path": f"{folder}/*/*.jsonl"}]}
        for folder in held
    ]
    if held[:1] == [JUDGEMENTS]:
        configs[0]["default"] = True  # type: ignore[assignment]
    # Without declared features, a column that is empty in the first shard breaks loading.
    infos = [{"config_name": _config_name(folder), "features": stored_features(folder)} for folder in held]
    card.data["configs"] = configs + _of_others(card.data.get("configs"))
    card.data["dataset_info"] = infos + _of_others(card.data.get("dataset_info"))
    if language and language not in (languages := _listed(card.data.get("language"))):
        card.data["language"] = [*languages, language]
    return str(card).encode()


def _config_name(folder: str) -> str:
    return "default" if folder == VOTES else folder


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _of_others(entries: Any) -> list[Any]:
    ours = set(map(_config_name, FOLDERS))
    return [
        entry
        for entry in _listed(entries)
        if isinstance(entry, dict) and entry.get("config_name", "default") not in ours
    ]
