"""The speech job: a script becomes one recording, and each line can be played as soon as it exists."""

from backend.errors import ModelError
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.requests.speech.request import SpeechRequest
from backend.tasks.speech.booth import Take
from backend.tasks.speech.finish import finish
from backend.tasks.speech.session import missing_lines, record


async def speak(request: SpeechRequest, work: Work) -> Result:
    def offer(takes: list[Take]) -> None:
        work.publish(Result(files=tuple(take.file.name for take in takes if take.file)))

    takes, notes = await record(request, work.folder, work, offer)
    failure = missing_lines(takes)
    if not any(take.file for take in takes):
        raise ModelError(failure)
    work.report("Joining the lines")
    result = await finish(request, takes, notes, work)
    if failure:
        work.publish(result)
        raise ModelError(failure)
    return result
