"""A finished clip: the player, a still of each shot to jump to, and the three downloads."""

from backend.features.clip.result import STRIP, Still, read_strip
from backend.jobs.job import Job
from backend.media.transcript import clock
from backend.studio import Studio
from ui.page import results
from ui.web.routes import result_url

_LABELS = {"clean": "Without captions", "captions": "SRT", "main": "MP4"}


def render(studio: Studio, job: Job) -> str:
    files = job.result.outputs if job.result else ()
    # The copy without captions is there a little earlier, but a player would start over when replaced.
    if not files or not job.state.is_final:
        return '<div class="empty working"></div>'
    stills = "".join(_still(job, still) for still in read_strip(studio.file(job.id, STRIP, job.owner)))
    links = "".join(
        f'<a class="download" href="{result_url(job, file.name)}" download>{_LABELS[file.part]}</a>'
        for file in files
    )
    player = results.preview(job, files[0].name)
    below = f'<div class="strip">{stills}</div><div class="downloads">{links}</div>'
    return f'<div class="clip-result">{player}{below}</div>'


def _still(job: Job, still: Still) -> str:
    return (
        f'<button data-seek="{still.start:.3f}" aria-label="Play from {clock(still.start)}">'
        f'<img src="{result_url(job, still.file)}" alt=""><span>{still.seconds:.1f} s</span></button>'
    )
