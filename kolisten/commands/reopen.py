import sys
from datetime import UTC, datetime
from random import Random
from typing import Annotated

import typer

from kolisten.environment import Environment
from kolisten.evaluation.problems import InputError


def reopen(
    study: Annotated[
        str | None, typer.Argument(help="A study folder. Default: EVAL_STUDY, or the shipped study.")
    ] = None,
) -> None:
    """Open a study that has closed itself, and bring back the systems that it retired."""
    from kolisten.collected import amending
    from kolisten.evaluation.listening.item_pool import ItemPool
    from kolisten.evaluation.listening.tally import Tally
    from kolisten.evaluation.votes.records import Decision

    environment = Environment.read()
    opened = environment.open_study(study)
    tally = Tally(opened, stock := ItemPool(opened, Random()))
    with amending(environment) as (database, repo):
        for _, record in database.after(0):
            tally.apply(record)
        ruling, listeners = tally.ruling, tally.listeners
        if tally.closed_by_plan or ruling.retired:
            decision = Decision(
                study=opened.id,
                time=datetime.now(UTC),
                action="reopen",
                reason="organiser",
                listeners=listeners,
                reopenings=ruling.reopenings + 1,
            )
            database.add([decision])
            tally.apply(decision)
            back = f" These systems are dealt again: {', '.join(sorted(ruling.retired))}." if ruling.retired else ""
            print(f"Reopened {opened.id}. Listeners counted so far: {listeners:,}.{back}")
        elif not stock.at_target:
            where = f"{database.path} and {repo.name}" if repo else database.path
            print(f"By the records in {where}, {opened.id} is open and has retired no system. Nothing was changed.")
        if repo:  # even if nothing changed, since an earlier run may have failed to send its reopening
            repo.send_all(database)
    if not repo:
        print("HF_TOKEN is not set. If the study runs on a Space, run this again with it.", file=sys.stderr)
    if stock.at_target:
        raise InputError(f"{opened.id} stays closed, because every clip has its votes. Raise --target-votes.")
