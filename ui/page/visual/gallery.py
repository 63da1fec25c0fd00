"""Shows a job's variations side by side, each with its download and what can be made from it."""

from html import escape

from backend.features.visual.expansion import Expansion
from backend.features.visual.generation import Generation
from backend.jobs.job import Job
from ui.page import results
from ui.page.visual import plan
from ui.web.routes import result_url


def render(job: Job) -> str:
    if not job.result or isinstance(job.request, Expansion):
        return f'<div class="caption">{results.everything(job)}</div>'
    figures = "".join(_figure(job, index, name) for index, name in enumerate(job.result.files))
    return f'<div class="variations">{figures}</div>{plan.facts(job.request)}'


def _figure(job: Job, index: int, name: str) -> str:
    kind = name.rpartition(".")[2].upper()
    parts = [f'<a class="download" href="{result_url(job, name)}" download>{kind}</a>']
    if isinstance(job.request, Generation):
        action, words = ("animate", "Animate this") if job.request.mode == "t2i" else ("extend", "Extend")
        parts += [
            f'<button data-start="{action}" data-job="{job.id}" data-name="{escape(name)}">{words}</button>',
            f"<small>Seed {job.request.seeds[index]}</small>",
        ]
    return f"<figure>{results.preview(job, name)}<figcaption>{''.join(parts)}</figcaption></figure>"
