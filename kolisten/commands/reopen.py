from typing import Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError


def reopen(
    study: Annotated[
        str | None, typer.Argument(help="A study folder. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
    source: Annotated[Literal["both", "local"], typer.Option(help="`local` leaves the Hub as it is.")] = "both",
) -> None:
    """Open a study that has closed itself, and bring back the systems that it retired.

    A size that was reached (--listeners or --target-votes) no longer applies until you raise it. A Space follows
    within three minutes.
    """
    from kolisten.collected import WHERE_ELSE, copies
    from kolisten.evaluation.listening.dealer import Dealer
    from kolisten.storage.stored import FOLDERS

    environment = Environment.read()
    opened = environment.open_study(study)
    dealer = Dealer(opened)
    with copies(environment, source, [opened]) as everywhere:
        found = [copy for copy in everywhere if copy.database.studies_with(*FOLDERS) & set(opened.ids)]
        if not found:
            places = " or ".join(copy.place for copy in everywhere) or environment.data_dir.resolve()
            raise InputError(
                f"There are no records of {opened.id} in {places}. Nothing was changed.",
                WHERE_ELSE,
            )
        for copy in found:
            for _, record in copy.database.after(0):
                dealer.apply(record)
        before = dealer.status()
        if decision := dealer.reopening():
            for copy in found:
                copy.add(decision)
            back = f" These systems are dealt again: {', '.join(sorted(before.retired))}." if before.retired else ""
            print(f"Reopened {opened.id}. Listeners counted so far: {before.listeners:,}.{back}")
        else:
            places = " and ".join(copy.place for copy in found)
            print(f"By the records in {places}, {opened.id} is open and has retired no system. Nothing was changed.")
