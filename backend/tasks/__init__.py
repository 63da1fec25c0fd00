"""One straight-line async function for each kind of job, found by its request's type."""

from backend.jobs.work import Task
from backend.tasks import clip, prompts, speech, transcription, visual

TASKS: dict[type, Task] = {
    **visual.TASKS,
    **clip.TASKS,
    **speech.TASKS,
    **transcription.TASKS,
    **prompts.TASKS,
}
