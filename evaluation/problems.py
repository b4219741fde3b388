"""The one error that bad input raises."""


class InputError(ValueError):
    """Every problem found in a user's input. Each says where, what, and what to do."""

    def __init__(self, *problems: str) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(self.problems)
