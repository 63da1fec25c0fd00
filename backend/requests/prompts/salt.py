"""Keeps visitors out of each other's prefix cache, where a quick answer would give a prompt away."""

import hashlib
import json


def cache_salt(owner: str, given: str = "") -> str:
    """A caller's own salt divides their cache further, and cannot lead into anyone else's."""
    return hashlib.sha256(json.dumps([owner, given]).encode()).hexdigest()
