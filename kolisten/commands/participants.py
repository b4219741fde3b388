import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from kolisten.environment import Environment
from kolisten.evaluation.files.spreadsheet import write_csv
from kolisten.evaluation.files.text import some_of
from kolisten.evaluation.problems import InputError

if TYPE_CHECKING:
    from kolisten.collected import Source
    from kolisten.evaluation.listening.participants import Match


def participants(
    ids: Annotated[Path | None, typer.Argument(help="The platform's export, or a list of ids or invitations.")] = None,
    receipt: Annotated[str, typer.Option(help="A receipt that a participant got in place of a code.")] = "",
    approve: Annotated[
        bool, typer.Option("--approve", help="Print only the ids of those who completed a sitting, for bulk approval.")
    ] = False,
    study_id: Annotated[
        str, typer.Option(help="Look only at this study, or at the programme that it is part of.")
    ] = "",
    source: Annotated[Literal["both", "local", "hub"], typer.Option(help="Where to read from.")] = "both",
) -> None:
    """Match a platform's participant ids to completed sittings, or check a participant's receipt.

    It exits with 1 if someone is not complete (with --approve, if nobody is), or if the receipt is not genuine.
    """
    environment = Environment.read()
    if approve and (receipt or not ids):
        raise InputError("--approve takes a list of participant ids, and no --receipt.")
    if not ids and not receipt:
        raise InputError("Give a list of participant ids, or --receipt.")
    sound = [_check_receipt(environment, receipt)] if receipt else []
    sound += [_match(environment, ids, study_id, source, approve=approve)] if ids else []
    raise typer.Exit(0 if all(sound) else 1)


def _check_receipt(environment: Environment, receipt: str) -> bool:
    from kolisten.evaluation.listening.keyring import ForgeryError
    from kolisten.evaluation.listening.tokens import read_proof
    from kolisten.secret import open_keyring

    try:
        listener, votes = read_proof(open_keyring(environment), receipt)
    except ForgeryError:
        print("The receipt is NOT genuine, or the app ran with another secret.")
        return False
    print(f"The receipt is genuine: {listener} finished with {votes} votes.")
    return True


def _match(environment: Environment, path: Path, study: str, source: "Source", *, approve: bool) -> bool:
    from kolisten.collected import merged
    from kolisten.evaluation.listening.participants import Standings, read_participants
    from kolisten.secret import RECOVERY, open_keyring, require_same_secret

    ids, keyring = read_participants(path), open_keyring(environment)
    with merged(environment, source) as database:
        standings = Standings((record for _, record in database.after(0)), study)
        require_same_secret(database, keyring, standings.studies)
    matches = [match for participant in ids for match in standings.match(participant, keyring)]
    # Records of format 1 do not say which secret made them, so only the ids can show that it has changed.
    unlisted = standings.paid_finishers() - {match.listener for match in matches}
    if unlisted & standings.without_fingerprint and all(match.standing.status == "not seen" for match in matches):
        raise InputError(
            f"None of the ids in {path} is among the {len(unlisted):,} participant(s) who finished. "
            "If this is their list, their records were made with another secret.",
            RECOVERY,
        )
    sound = _print_approved(matches) if approve else _print_table(matches)
    statuses = Counter(match.standing.status for match in matches)
    print(", ".join(f"{count} {status}" for status, count in statuses.most_common()), file=sys.stderr)
    if unlisted:
        print(f"{len(unlisted):,} participant(s) who finished match no id in {path}.", file=sys.stderr)
    return sound


def _print_table(matches: "list[Match]") -> bool:
    rows = ((participant, listener, own.study, own.status, own.votes) for participant, listener, own in matches)
    write_csv(sys.stdout, [("participant", "listener", "study", "status", "votes"), *rows], end="\n")
    return all(match.standing.status == "complete" for match in matches)


def _print_approved(matches: "list[Match]") -> bool:
    """Excluded listeners are listed too: their votes are left out, but they did the work."""
    if len(studies := sorted({match.standing.study for match in matches} - {""})) > 1:
        raise InputError(f"These participants came to several studies: {some_of(studies)}. Name one with --study-id.")
    approved = dict.fromkeys(match.participant for match in matches if match.standing.completed)
    for participant in approved:
        print(participant)
    print(f"Listed for approval: {len(approved):,}. Run this without --approve to see the others.", file=sys.stderr)
    return bool(approved)
