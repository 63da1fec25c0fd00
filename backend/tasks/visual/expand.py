"""Has a chat model write a full caption."""

import json

from backend.engine.clients.chat import Chat
from backend.jobs.job import Result
from backend.jobs.work import Work
from backend.requests.prompts.salt import cache_salt
from backend.requests.visual.expansion import Expansion


async def expand(request: Expansion, work: Work) -> Result:
    async with work.turn(request.model, Chat) as chat:
        work.report("Writing the caption")
        answer = await chat.fill(
            request.schema, request.instructions, request.draft, cache_salt(work.job.owner)
        )
    caption = answer.model_dump()
    caption["camera_info"] |= request.chosen_camera_info
    return Result(text=json.dumps(caption, ensure_ascii=False, indent=2))
