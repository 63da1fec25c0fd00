"""Runs a task to its final state, whatever happens in it."""

import asyncio
import logging
from dataclasses import replace
from typing import Any

from backend.errors import DISK_FULL, ModelError, OutOfMemory, QuartetError, Recoverable, is_disk_full
from backend.jobs.job import Job, Result, State
from backend.jobs.job_folder import JobFolder
from backend.jobs.work import Task, Work

log = logging.getLogger(__name__)


async def run_to_end(task: Task, work: Work, folder: JobFolder) -> Job:
    ending: dict[str, Any]
    try:
        folder.create()
        result = await _with_a_retry(task, work)
        await asyncio.to_thread(folder.flush)
        ending = {"state": State.DONE, "result": result}
    except asyncio.CancelledError:
        ending = {"state": State.CANCELLED}
    except Exception as error:
        ending = {"state": State.FAILED, "error": _explain(error, work.job)}
    work.ending = True
    await work.settle()
    folder.clear_scratch()
    return replace(work.snapshot(), detail="", fraction=None, place=None, **ending)


async def _with_a_retry(task: Task, work: Work) -> Result:
    try:
        return await task(work.job.request, work)
    except Recoverable as error:
        log.warning("job %s met %s; trying once more", work.job.id, type(error).__name__)
        await work.settle()
        work.alone = isinstance(error, OutOfMemory)
        return await task(work.job.request, work)


def _explain(error: Exception, job: Job) -> str:
    while isinstance(error, ExceptionGroup):
        error = error.exceptions[0]
    if is_disk_full(error) and not isinstance(error, ModelError):
        return DISK_FULL
    if isinstance(error, QuartetError):
        return str(error)
    log.error("job %s met a bug", job.id, exc_info=error)
    return f"Quartet met a bug ({type(error).__name__}); its log has the details under job {job.id}."
