"""What checking one thing found."""

from dataclasses import dataclass, field
from enum import Enum


class CheckStatus(Enum):
    OK = "ok"
    UNCHECKED = "not checked"
    NOT_VERIFIABLE = "not verifiable"
    MISMATCH = "mismatch"
    UNREADABLE = "unreadable"


@dataclass
class Outcome:
    subject: str
    labels: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)  # these never change the status
    gaps: list[str] = field(default_factory=list)  # why a figure cannot be recomputed
    mismatches: list[str] = field(default_factory=list)
    unreadable: list[str] = field(default_factory=list)
    compared: bool = False  # whether any stated figure was set against a recomputed one

    @property
    def status(self) -> CheckStatus:
        if self.unreadable:
            return CheckStatus.UNREADABLE
        if self.mismatches:
            return CheckStatus.MISMATCH
        if self.gaps:
            return CheckStatus.NOT_VERIFIABLE
        return CheckStatus.OK if self.compared else CheckStatus.UNCHECKED
