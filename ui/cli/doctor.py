"""The doctor command."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from backend import doctor as report
from backend.doctor import SmokeTest, smoke_tests
from backend.machine import survey
from backend.settings import load_settings
from ui.cli.jobs import open_studio
from ui.wording import duration


def doctor(
    run: Annotated[bool, typer.Option("--run", help="Also make one small real job for each tab.")] = False,
) -> None:
    """Show the hardware, and the model that would serve each job."""
    machine = survey(load_settings())
    _table("Machine", report.machine_rows(machine))
    _table("Models", report.model_rows(machine))
    _table("Memory plan (estimates, unless measured)", report.plan_rows(machine))
    if run and not _all_work():
        raise typer.Exit(1)


def _all_work() -> bool:
    worked = True
    with open_studio() as studio, tempfile.TemporaryDirectory() as scratch:
        print("Small jobs (each downloads and loads its model first)", flush=True)
        for test in smoke_tests(studio, Path(scratch)):
            print(f"  {test.name:<15}{_outcome(test)}", flush=True)
            worked &= not (test.job and test.job.error)
    return worked


def _outcome(test: SmokeTest) -> str:
    if not test.job:
        return f"skipped: {test.skipped}"
    if test.job.error:
        return f"FAILED: {test.job.error}"
    times = f"{duration(test.job.seconds)}, {duration(test.job.model_seconds)} of it on the model"
    card = "" if test.card_gib is None else f", {test.card_gib:.1f} GiB on the card"
    return f"ok in {times}; peak {test.host_gib:.1f} GiB in host memory{card}"


def _table(title: str, rows: list[report.Row]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(title)
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    print()
