"""The `batch` command."""

import time
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from backend.errors import Busy, Refused
from backend.features.prompts.caller import Modality
from backend.features.prompts.lines import Entry, read_entries
from backend.features.prompts.request import normalize
from backend.jobs.job import Job, Result
from backend.studio import LOCAL, Studio
from ui.cli.batch_folder import RECORD, BatchFolder
from ui.cli.jobs import open_studio
from ui.wording import status_line

_AT_ONCE = 16  # enough to fill a model's slots, and for the queue to keep one model's prompts together
_POLL_SECONDS = 0.1


def batch(
    file: Annotated[Path, typer.Argument(help="One vLLM prompt on each line, as JSON.")],
    output: Annotated[Path, typer.Option("-o", "--output", help="A folder. Give it again to resume.")],
    modality: Annotated[Modality | None, typer.Option(help="For prompts without `modalities`.")] = None,
    model: Annotated[str | None, typer.Option(help="For prompts without `model`.")] = None,
) -> None:
    """Run a file of prompts, written as for vLLM and vLLM-Omni."""
    entries = read_entries(file)
    if output.exists() and not output.is_dir():
        raise Refused(f"{output} is a file; give -o a folder.")
    if file.resolve() == (output / RECORD).resolve():
        raise Refused(f"{file} would be overwritten by the results; give -o another folder.")
    defaults = {name: value for name, value in (("modalities", modality), ("model", model)) if value}
    with open_studio() as studio, _progress() as progress:
        folder = BatchFolder(output, entries, defaults)
        run = _Run(studio, folder, progress, len(entries))
        try:
            run.to_the_end(defaults, (Path.cwd(), file.absolute().parent))
        finally:
            folder.tidy()
    counts = ", ".join(f"{count} {status}" for status, count in run.counts.items() if count)
    run.say(f"{counts}. The record is {output / RECORD}.")
    if run.counts["failed"] or run.counts["refused"]:
        raise typer.Exit(1 if run.counts["failed"] else 2)


def _progress() -> Progress:
    console = Console(stderr=True)
    columns = (
        MofNCompleteColumn(),
        BarColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
    )
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@dataclass(frozen=True)
class _Open:
    entry: Entry
    job: Job
    scratch: TemporaryDirectory[str]


class _Run:
    def __init__(self, studio: Studio, folder: BatchFolder, progress: Progress, total: int) -> None:
        self._studio, self._folder, self._progress, self._total = studio, folder, progress, total
        self.counts = Counter({"done before": total - len(folder.to_do), "done": 0})
        self._bar = progress.add_task("", total=total, completed=self.counts.total())
        self._open: dict[str, _Open] = {}

    def to_the_end(self, defaults: Mapping[str, str], folders: tuple[Path, ...]) -> None:
        waiting = deque(self._folder.to_do.items())
        at_once = min(_AT_ONCE, self._studio.settings.max_pending, self._studio.settings.max_pending_total)
        while waiting or self._open:
            if waiting and len(self._open) < at_once:
                self._start(*waiting.popleft(), defaults, folders)
            else:
                time.sleep(_POLL_SECONDS)
            self._collect()

    def say(self, words: str) -> None:
        self._progress.console.out(words, highlight=False)

    def _start(self, key: str, entry: Entry, defaults: Mapping[str, str], folders: tuple[Path, ...]) -> None:
        studio, scratch = self._studio, TemporaryDirectory()
        caller = studio.caller(LOCAL, Path(scratch.name), folders)
        try:
            if entry.problem:
                raise Refused(f"{entry.place}: {entry.problem}")
            request = normalize(entry.value, entry.place, caller, defaults)
            self._open[key] = _Open(entry, studio.submit(request, LOCAL, attached=True), scratch)
        except (Refused, Busy) as refusal:
            scratch.cleanup()
            reason = str(refusal) if isinstance(refusal, Refused) else f"{entry.place}: {refusal}"
            self._folder.add(key, "refused", Result(), (), reason)
            self._count("refused", reason)

    def _collect(self) -> None:
        for key, opened in reversed(list(self._open.items())):  # the oldest has the last word on the bar
            job = self._studio.job(opened.job.id, LOCAL)
            said = f"{opened.entry.place}: {status_line(job)}"
            self._progress.update(self._bar, description=said)
            if job.state.is_final:
                result = job.result or Result()
                files = [self._studio.file(job.id, name, LOCAL) for name in result.files]
                self._folder.add(key, job.state, result, files, job.error and said)
                self._count(job.state, " ".join((said + "." * (not job.error), *result.notes)))
                self._studio.delete(job.id, LOCAL)
                self._open.pop(key).scratch.cleanup()

    def _count(self, status: str, words: str) -> None:
        self.counts[status] += 1
        self._progress.advance(self._bar)
        self.say(f"[{self.counts.total()}/{self._total}] {words}")
