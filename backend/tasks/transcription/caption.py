"""Writes captions that were opened or edited."""

import asyncio
from dataclasses import replace

from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.media.captions.document import read_documents, with_word_times
from backend.requests.transcription.captioning import Captioning, Draft
from backend.tasks.transcription.delivery import Delivery


async def caption(request: Captioning, work: Work) -> Result:
    work.report("Writing the captions")
    delivery = Delivery(work, request.style, request.playable)
    drafts = await asyncio.to_thread(_timed, request)
    for number, draft in enumerate(drafts):
        if draft.recording:
            await delivery.prepare_player(number, draft.recording, draft.player)
        await delivery.add(number, draft)
    # Last, so that the edits are safe whatever becomes of the video.
    for number, draft in enumerate(drafts):
        await delivery.put_on_video(number, draft)
    return delivery.result()


def _timed(request: Captioning) -> list[Draft]:
    if not request.earlier:
        return list(request.drafts)
    return [
        replace(draft, transcript=with_word_times(draft.transcript, document.transcript))
        for draft, document in zip(request.drafts, read_documents(request.earlier), strict=True)
    ]
