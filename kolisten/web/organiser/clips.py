"""How the organiser's page names a clip."""

import hashlib
import json

from kolisten.evaluation.study.model import Clip, Study


def clip_id(study: Study, clip: Clip) -> str:
    """A page that stays open while the study changes can never take it for another clip, or for a new recording."""
    return hashlib.sha256(json.dumps([study.id, clip.system, clip.sentence, clip.sha256]).encode()).hexdigest()[:20]
