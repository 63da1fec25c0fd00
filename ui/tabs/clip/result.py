"""A finished clip: the player, a still of each shot to jump to, and the three downloads."""

from backend.jobs.job import Job
from backend.media.transcript import clock
from backend.studio import Studio
from backend.tasks.clip.produce import CAPTIONED, PLAIN, SUBTITLES
from backend.tasks.clip.strip import STRIP, Still, read_strip
from ui import results
from ui.routes import result_url

_LABELS = {PLAIN: "Without captions", SUBTITLES: "SRT", CAPTIONED: "MP4"}


def render(studio: Studio, job: Job) -> str:
    names = job.result.files if job.result else ()
    # The copy without captions is there a little earlier, but a player would start over when replaced.
    if not names or not job.state.is_final:
        return '<div class="empty working"></div>'
    stills = "".join(_still(job, still) for still in read_strip(studio.file(job.id, STRIP, job.owner)))
    links = "".join(
        f'<a class="download" href="{result_url(job, name)}" download>{_label(name)}</a>' for name in names
    )
    player = results.preview(job, names[0])
    below = f'<div class="strip">{stills}</div><div class="downloads">{links}</div>'
    return f'<div class="clip-result">{player}{below}</div>'


def _still(job: Job, still: Still) -> str:
    return (
        f'<button data-seek="{still.start:.3f}" aria-label="Play from {clock(still.start)}">'
        f'<img src="{result_url(job, still.file)}" alt=""><span>{still.seconds:.1f} s</span></button>'
    )


def _label(name: str) -> str:
    return next(label for ending, label in _LABELS.items() if name.endswith(ending))
