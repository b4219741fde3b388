"""What every stored record has. Each stands alone, and none changes once it is written."""

import hashlib
from typing import ClassVar, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    folder: ClassVar[str]  # where records of this class are kept on the Hub
    identified_by: ClassVar[tuple[str, ...]]

    format: Literal[1, 2] = 2
    time: AwareDatetime

    @property
    def identity(self) -> tuple[str, ...]:
        """The record's folder, and what tells it from the others there."""
        return self.folder, *(str(getattr(self, name)) for name in self.identified_by)

    @property
    def key(self) -> str:
        """Equal for two copies of one record, which makes a resend harmless. It names nothing."""
        return hashlib.sha256("\0".join(self.identity).encode()).hexdigest()[:32]


class ListenerRecord(Record):
    """Something a listener did. A withdrawal removes all of these."""

    study: str
    listener: str
