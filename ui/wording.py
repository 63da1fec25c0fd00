"""How a job's state is put into words, on the page and in a terminal alike."""

from backend.jobs.job import Job, State


def status_line(job: Job) -> str:
    match job.state:
        case State.QUEUED:
            place = f"{counted(job.place, 'job')} ahead" if job.place else "next in line"
            return f"{job.detail}; waiting, {place}" if job.detail else f"Waiting, {place}"
        case State.CANCELLING:
            return "Stopping the model"
        case State.CANCELLED:
            return "Cancelled"
        case State.DONE:
            return f"Done in {duration(job.seconds)}"
        case State.FAILED:
            return job.error or "Failed"
    return job.detail or "Running"


def duration(seconds: float, whole: bool = False) -> str:
    if seconds < 10 and not whole:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def ago(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"
