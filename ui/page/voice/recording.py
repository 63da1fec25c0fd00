"""A speech job as HTML: the lines so far while it runs, and then the recording with each line to edit."""

import json
from functools import partial
from html import escape

from backend.features.speech.request import Passage
from backend.features.speech.result import REPORT, SpokenLine, read_report, takes_so_far
from backend.jobs.job import Job
from backend.media.mix import FORMATS
from backend.media.transcript import clock, join_lines
from backend.studio import Studio
from ui.page import results
from ui.web.routes import result_url

FORMAT_LABELS = {name: "Opus" if name == "opus" else name.upper() for name in FORMATS}

_STILL_GOING = "Listen while the rest is made."


def render(studio: Studio, job: Job) -> str:
    if job.result is None:
        return ""
    find = partial(studio.file, job.id, owner=job.owner)
    if not job.result.named("report"):
        return _preview(job, takes_so_far(job.request, job.result, find))
    lines, files = read_report(find(REPORT)), job.result.named("main", "captions")
    # The line that each take opens, so that the player can go on from where the preview has got to.
    openers = set({line.file: line.number for line in reversed(lines) if line.file}.values())
    return (
        f'<div class="recording" data-job="{job.id}">'
        f'<audio src="{result_url(job, files[0])}" controls preload="metadata"></audio>'
        f'<div class="deliver">{results.downloads(job, files)}'
        f"{_formats(job.request.options.format)}</div>"
        f'<p class="note">{_summary(job, lines)} Click a line to edit its words.</p>'
        f'<ol class="lines">{"".join(_line(line, line.number in openers) for line in lines)}</ol></div>'
    )


def _preview(job: Job, takes: list[tuple[Passage, str]]) -> str:
    playlist = [
        {
            "url": result_url(job, name),
            "pause": passage[0].pause,
            "speaker": passage[0].speaker,
            "text": join_lines(line.text for line in passage),
        }
        for passage, name in takes
    ]
    ready = f"{sum(len(passage) for passage, _ in takes)} of {len(job.request.lines)} lines were spoken"
    state = f"{ready}; run it again from History for the rest." if job.state.is_final else _STILL_GOING
    return (
        f'<div class="preview" data-job="{job.id}" data-lines="{escape(json.dumps(playlist))}">'
        '<button data-action="preview" aria-label="Play or pause"></button>'
        f"<p><span></span><small>{state}</small></p></div>"
    )


def _formats(current: str) -> str:
    buttons = (
        f'<button data-format="{name}" aria-pressed="{str(name == current).lower()}">{label}</button>'
        for name, label in FORMAT_LABELS.items()
    )
    return f'<div class="formats" role="group" aria-label="Save as">{"".join(buttons)}</div>'


def _summary(job: Job, lines: list[SpokenLine]) -> str:
    flagged, retaken = sum(bool(line.problem) for line in lines), sum(line.takes > 1 for line in lines)
    facts = [
        f"{len(lines):,} line{'s' * (len(lines) > 1)}",
        f"{retaken} retaken by the check" * bool(retaken),
        f"{flagged} to listen to" * bool(flagged),
        "not checked" * (not job.request.options.check),
    ]
    return ", ".join(filter(None, facts)) + "."


def _line(line: SpokenLine, opens_take: bool) -> str:
    remarks = []
    if line.problem:
        remarks.append(f'<small class="flag">{escape(line.problem)}</small>')
    elif line.differences:
        remarks.append(f"<small>Check: {escape('; '.join(line.differences))}</small>")
    if line.takes > 1:
        remarks.append(f"<small>Best of {line.takes} takes</small>")
    speaker = f"<b>{escape(line.speaker)}</b>" if line.speaker else ""
    return (
        f'<li data-number="{line.number}" data-start="{line.start}" data-end="{line.end}" '
        f'data-text="{escape(line.text)}"{" data-opens" * opens_take}>'
        f'<button data-action="play" aria-label="Play line {line.number}">{clock(line.start)}</button>'
        f'<div>{speaker}<span contenteditable="plaintext-only" role="textbox" spellcheck="false" '
        f'aria-label="Line {line.number}">{escape(line.text)}</span>{"".join(remarks)}</div>'
        f'<button data-action="retake" aria-label="Retake line {line.number}">Retake</button></li>'
    )
