"""What a listener's link says about who they are."""

import re
from urllib.parse import parse_qsl, urlsplit

from kolisten.evaluation.files.text import loose

INVITATION = "invite"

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
