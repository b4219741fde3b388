"""The settings that `build` declares itself, because clips depend on them: the language and the condition."""

from typing import Any

from pydantic import ValidationError

from kolisten.evaluation.building.setting_forms import with_language
from kolisten.evaluation.problems import InputError, explain
from kolisten.evaluation.scoring.languages import language_for
from kolisten.evaluation.study.manifest_file import Manifest
from kolisten.evaluation.study.settings import Condition, Settings

_OF_A_NEW_STUDY = {"reveal": "none"}


def parse_condition(noise_db: float | None, telephone: bool, seed: int) -> Condition:
    try:
        return Condition(noise_db=noise_db, telephone=telephone, seed=0 if noise_db is None else seed)
    except ValidationError as error:
        raise InputError(*explain(error, "--noise")) from None


def declare(
    manifest: Manifest, language: str, condition: Condition, has_clips: bool
) -> tuple[dict[str, Any], Settings]:
    """The study's settings, as they will be written and as they are read. What is not given stays as it was."""
    old = manifest.settings
    written = Settings.tidy(manifest.document.get("settings") or {}) if manifest.text else dict(_OF_A_NEW_STUDY)
    if language:
        code = language_for(language).code
        if has_clips and old.declared_language not in (None, code):
            raise InputError(
                f"--language {language}: the study's language is {old.language}, and a study has only one. "
                "Build into a new folder, or correct it with `kolisten configure --language`."
            )
        written = with_language(written, code)
    if condition.degrades:
        current = old.condition or Condition()
        if not has_clips:
            written["condition"] = condition.model_dump(exclude_defaults=True)
        elif condition.model_copy(update={"seed": current.seed}) != current:
            raise InputError(
                f'{manifest.path}: the study\'s condition is "{current}", so clips made as "{condition}" could not be '
                "compared with its others. Build all systems into a new folder."
            )
    try:
        return written, Settings.model_validate(written)
    except ValidationError as error:
        raise InputError(*explain(error, f"{manifest.path}, settings")) from None
