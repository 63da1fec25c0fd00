"""A child process tells the app what it is doing by printing marked lines of JSON."""

import json
import sys
from typing import Any

Event = dict[str, Any]

MARK = "@quartet "


def emit(**event: object) -> None:
    # One write, so that lines from two threads never mix.
    sys.stdout.write(f"{MARK}{json.dumps(event)}\n")
    sys.stdout.flush()


def parse(line: str) -> Event | None:
    """The mark may come mid-line: vLLM puts each worker's name before what it prints."""
    try:
        event = json.loads(line.partition(MARK)[2])
    except ValueError:
        return None
    return event if isinstance(event, dict) else None
