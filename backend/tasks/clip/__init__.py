"""A narrated, captioned clip."""

from backend.jobs.work import Task
from backend.requests.clip.request import NarratedClip
from backend.tasks.clip.produce import produce

TASKS: dict[type, Task] = {NarratedClip: produce}
