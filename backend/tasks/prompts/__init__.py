"""The vLLM prompts that no tab can write: token ids, embeddings, and Voxtral's own sampling."""

from backend.jobs.work import Task
from backend.requests.prompts.completion import Completion
from backend.requests.prompts.speech import SpokenTokens
from backend.requests.prompts.transcript import HintedTranscription
from backend.tasks.prompts.complete import complete
from backend.tasks.prompts.tokens import speak_tokens, transcribe_hinted

TASKS: dict[type, Task] = {
    Completion: complete,
    SpokenTokens: speak_tokens,
    HintedTranscription: transcribe_hinted,
}
