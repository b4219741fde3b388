from typing import Annotated, Literal

import typer

from kolisten.environment import Environment


def withdraw(
    pseudonym: Annotated[str, typer.Argument(help="As the listener's page and the export show it.")],
    source: Annotated[Literal["both", "local"], typer.Option(help="`local` leaves the Hub as it is.")] = "both",
) -> None:
    """Erase all of one listener's records, here and on the Hub, with the vote repo's history."""
    from kolisten.withdrawal import withdraw_listener

    prefix, dash, digits = pseudonym.strip().partition("-")
    listener, is_whole = f"{prefix.upper()}{dash}{digits.lower()}", True
    for erasure in withdraw_listener(listener, Environment.read(), source):
        print(f"{listener}: {erasure.votes:,} votes removed from {erasure.place}.", flush=True)
        for trace in erasure.traces:
            is_whole = False
            print(f"NOT erased, and may hold the listener's records: {trace}.")
    if not is_whole:
        print("Deal with these, and run this command again.")
        raise typer.Exit(1)
    where = "from this computer alone. The Hub was left as it is" if source == "local" else "for good"
    print(f"Withdrew {listener} {where}. Exports and reports that you wrote earlier are not changed.")
