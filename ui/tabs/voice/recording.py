"""A speech job as HTML: the lines so far while it runs, and then the recording with each line to edit."""

import json
from html import escape

from backend.jobs.job import Job
from backend.media.transcript import clock
from backend.studio import Studio
from backend.tasks.speech.report import REPORT, SpokenLine, read_report
from ui import results
from ui.routes import result_url


def render(studio: Studio, job: Job) -> str:
    files = job.result.files if job.result else ()
    if REPORT not in files:
        return _lines_so_far(job, files)
    lines = read_report(studio.file(job.id, REPORT, job.owner))
    # Where each file of the preview starts, so that the player can change over without a skip.
    openers = set({line.file: line.number for line in reversed(lines) if line.file}.values())
    return (
        f'<div class="recording" data-job="{job.id}">'
        f'<audio src="{result_url(job, files[0])}" controls preload="metadata"></audio>'
        f"{results.downloads(job, files)}"
        f'<ol class="lines">{"".join(_line(line, line.number in openers) for line in lines)}</ol></div>'
    )


def _lines_so_far(job: Job, files: tuple[str, ...]) -> str:
    urls = escape(json.dumps([result_url(job, name) for name in files]))
    more = "" if job.state.is_final else " so far; the rest follow as they are spoken"
    return (
        f'<div class="preview" data-job="{job.id}" data-lines="{urls}">'
        '<button data-action="preview" aria-label="Play or pause"></button>'
        f"<p>{len(files)} line{'s' * (len(files) != 1)}{more}</p></div>"
    )


def _line(line: SpokenLine, opens_take: bool) -> str:
    remarks = [f'<small class="flag">{escape(line.problem)}</small>'] if line.problem else []
    if line.differences:
        remarks.append(f"<small>Still differs: {escape('; '.join(line.differences))}</small>")
    if line.takes > 1:
        remarks.append(f"<small>Best of {line.takes} takes</small>")
    speaker = f"<b>{escape(line.speaker)}</b>" if line.speaker else ""
    return (
        f'<li data-number="{line.number}" data-start="{line.start}" data-end="{line.end}"'
        f"{' data-opens' * opens_take}>"
        f'<button data-action="play" aria-label="Play line {line.number}">{clock(line.start)}</button>'
        f'<div>{speaker}<span contenteditable="plaintext-only" role="textbox" spellcheck="false" '
        f'aria-label="Line {line.number}">{escape(line.text)}</span>{"".join(remarks)}</div>'
        f'<button data-action="retake" aria-label="Retake line {line.number}">Retake</button></li>'
    )
