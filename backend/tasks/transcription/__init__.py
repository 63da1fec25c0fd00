"""Transcripts, captions, and answers about a recording."""

from backend.jobs.work import Task
from backend.requests.transcription.captioning import Captioning
from backend.requests.transcription.question import Question
from backend.requests.transcription.transcription import Transcription
from backend.tasks.transcription.answer import answer
from backend.tasks.transcription.caption import caption
from backend.tasks.transcription.transcribe import transcribe

TASKS: dict[type, Task] = {Transcription: transcribe, Captioning: caption, Question: answer}
