"""What a listener's link says about who they are: a platform's id, or an invitation that only our secret can make."""

import re
import secrets
from urllib.parse import parse_qsl, urlsplit

from kolisten.evaluation.files.text import loose
from kolisten.evaluation.listening.keyring import ForgeryError, Keyring

INVITATION = "invite"
_ID_BYTES = 8
# Letters and digits only, so that no messenger cuts a link short. What follows it, such as a full stop, is ignored.
_CODE = re.compile(rf"([0-9a-f]{{{2 * _ID_BYTES}}})([0-9a-f]+)")

# Marks of a template: {{%PROLIFIC_PID%}}, %SURVEY_CODE%, [participant_id], ${workerId}, <id>, ##ID##, *|ID|*, __ID__.
# U+FFFD is what is left of %CA in %CAMPAIGN% once the link is decoded.
_TEMPLATE = re.compile(r"[{}\[\]<>%$\ufffd]|^([#*@])\S*\1$|^__.*__$")
_NOT_IDS = {"", "null", "undefined", "none", "nan", "id", "pid", "participantid", "prolificpid", "workerid", "yourid"}


def parameter_in(link: str, name: str) -> str:
    """A parameter's value in a link or its query string, whatever the case of its name. Empty if it is not there."""
    pairs = parse_qsl(link.replace("?", "&"))
    return {key.casefold(): value.strip() for key, value in pairs}.get(name.casefold(), "")


def with_invitation(address: str, code: str) -> str:
    parts = urlsplit(address)
    query = "&".join(filter(None, [parts.query, f"{INVITATION}={code}"]))
    return parts._replace(path=parts.path or "/", query=query).geturl()


def is_placeholder(participant: str, parameter: str) -> bool:
    """True where the platform did not fill in the id. Everyone with such a link would be the same person."""
    return bool(_TEMPLATE.search(participant)) or loose(participant) in {*_NOT_IDS, loose(parameter)}


def new_invitation(keyring: Keyring, study: str) -> str:
    name = secrets.token_hex(_ID_BYTES)
    return name + keyring.signatures(f"invitation/{study}", name)[0]


def invitee(code: str) -> str | None:
    """The pseudonym that a code stands for, whether or not the code is genuine."""
    found = _CODE.match(code.lower())
    return found and f"I-{found[1]}"


def read_invitation(keyring: Keyring, study: str, code: str) -> str:
    """The pseudonym of the code's listener. It is stored and exported, and the code cannot be made from it."""
    found = _CODE.match(code.lower())
    if not found or not any(
        secrets.compare_digest(found[2], signature) for signature in keyring.signatures(f"invitation/{study}", found[1])
    ):
        raise ForgeryError
    return f"I-{found[1]}"
