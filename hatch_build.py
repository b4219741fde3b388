"""Puts the repository's other top-level folders inside `kolisten` in a wheel, so that an install adds one name."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

CODE = ("evaluation", "storage")
BUNDLED = ("audio", "app.py", "requirements.txt", "README.md", "LICENSE")


class InsidePackage(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        # An editable install reads the checkout, which a copy in site-packages would hide.
        if version != "editable":
            build_data["force_include"] |= {name: f"kolisten/{name}" for name in CODE}
            build_data["force_include"] |= {name: f"kolisten/bundled/{name}" for name in BUNDLED}
