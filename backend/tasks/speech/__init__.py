"""Speaking a script, and listening to a reference clip."""

from backend.jobs.work import Task
from backend.requests.speech.request import SpeechRequest
from backend.requests.speech.voice import ReferenceRequest
from backend.tasks.speech.references import transcribe_reference
from backend.tasks.speech.speak import speak

TASKS: dict[type, Task] = {SpeechRequest: speak, ReferenceRequest: transcribe_reference}
