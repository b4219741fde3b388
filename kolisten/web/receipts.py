"""Receipts: sealed copies of stored records, which a browser keeps and can send back if the server loses its disk."""

from kolisten.evaluation.listening.keyring import Keyring
from kolisten.evaluation.record import Record
from kolisten.storage.stored import from_line, to_line

_BLOCK = 512  # a receipt is padded, so that its length says nothing of the system's name


def write_receipt(keyring: Keyring, *records: Record) -> str:
    """Holds whole records, so that a resend restores them exactly, even after the study has changed.

    Records that were committed together are sealed together, so a browser cannot resend a vote without its `Haste`.
    """
    content = "\n".join(" ".join(to_line(record)) for record in records).encode()
    return keyring.seal("receipt", content + b" " * (-len(content) % _BLOCK))


def read_records(keyring: Keyring, receipt: str) -> list[Record]:
    lines = (line.partition(" ") for line in keyring.unseal("receipt", receipt).decode().split("\n"))
    return [from_line(folder, body) for folder, _, body in lines]
