"""A job as HTML. Everything that a person or a model wrote is escaped here."""

import mimetypes
from collections.abc import Iterable
from html import escape
from pathlib import Path

from backend.jobs.job import Job, State
from ui.web.routes import result_url
from ui.wording import duration, status_line


def problem(message: str) -> str:
    return f'<p class="problem" role="alert">{escape(message)}</p>'


def status(job: Job) -> str:
    if job.state is State.FAILED:
        return f'<div class="status" data-state="failed">{problem(status_line(job))}</div>'
    line = f"<span>{escape(status_line(job))}</span>"
    bar = ""
    if not job.state.is_final:
        line += f"<time>{duration(job.seconds, whole=True)}</time>"
        value = "" if job.fraction is None else f' value="{job.fraction:.3f}"'
        bar = f'<progress max="1"{value} aria-label="Progress"></progress>'
    return f'<div class="status" data-state="{job.state}"><p role="status">{line}</p>{bar}</div>'


def everything(job: Job) -> str:
    """A player or picture for each file that has one, the text, and the downloads."""
    if not job.result:
        return ""
    text = f'<p class="result-text">{escape(job.result.text)}</p>' if job.result.text else ""
    return "".join(preview(job, name) for name in job.result.files) + text + downloads(job, job.result.files)


def preview(job: Job, name: str) -> str:
    url = result_url(job, name)
    match (mimetypes.guess_type(name)[0] or "").partition("/")[0]:
        case "image":
            return f'<img src="{url}" alt="The picture that was made">'
        case "video":
            return f'<video src="{url}" controls playsinline preload="metadata"></video>'
        case "audio":
            return f'<audio src="{url}" controls preload="metadata"></audio>'
    return ""


def downloads(job: Job, names: Iterable[str]) -> str:
    links = (
        f'<a class="download" href="{result_url(job, name)}" download>{escape(Path(name).name)}</a>'
        for name in names
    )
    return f'<div class="downloads">{"".join(links)}</div>'


def notes(job: Job) -> str:
    return "".join(f'<p class="note">{escape(note)}</p>' for note in (job.result.notes if job.result else ()))
