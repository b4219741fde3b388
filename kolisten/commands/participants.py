import csv
import sys
from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from evaluation.files.spreadsheet import protect
from evaluation.problems import InputError
from kolisten.environment import Environment


def participants(
    ids: Annotated[Path | None, typer.Argument(help="The platform's export, or a file of one id a line.")] = None,
    receipt: Annotated[str, typer.Option(help="A receipt that a participant got in place of a code.")] = "",
) -> None:
    """Match a platform's participant ids to completed sittings, or check a participant's receipt."""
    environment = Environment.read()
    if not ids and not receipt:
        raise InputError("Give a list of participant ids, or --receipt.")
    sound = [_check_receipt(environment, receipt)] if receipt else []
    sound += [_match(environment, ids)] if ids else []
    raise typer.Exit(0 if all(sound) else 1)


def _check_receipt(environment: Environment, receipt: str) -> bool:
    from evaluation.listening.keyring import ForgeryError
    from evaluation.listening.tokens import read_proof
    from kolisten.secret import open_keyring

    try:
        listener, votes = read_proof(open_keyring(environment), receipt)
    except ForgeryError:
        print("The receipt is NOT genuine, or the app ran with another secret.")
        return False
    print(f"The receipt is genuine: {listener} finished with {votes} votes.")
    return True


def _match(environment: Environment, path: Path) -> bool:
    from evaluation.listening.participants import Standing, Standings, read_participants
    from kolisten.collected import merged
    from kolisten.secret import open_keyring

    ids, keyring = read_participants(path), open_keyring(environment)
    with merged(environment) as database:
        standings = Standings(record for _, record in database.after(0))
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(["participant", "listener", "study", "status", "votes"])
    statuses: Counter[str] = Counter()
    for participant in ids:
        pseudonyms = keyring.participant_pseudonyms(participant)
        found = [(listener, standing) for listener in pseudonyms for standing in standings.of(listener)]
        for listener, standing in found or [(pseudonyms[0], Standing("", "not seen", 0))]:
            writer.writerow([protect(participant), listener, protect(standing.study), standing.status, standing.votes])
            statuses[standing.status] += 1
    print(", ".join(f"{count} {status}" for status, count in statuses.most_common()), file=sys.stderr)
    if set(statuses) == {"not seen"}:
        print("If they did take part, EVAL_SECRET or HF_TOKEN differs from the app's.", file=sys.stderr)
    return set(statuses) == {"complete"}
