"""The doctor command."""

from backend import doctor as report
from backend.machine import survey
from backend.settings import load_settings


def doctor() -> None:
    """Show the hardware, and the model that would serve each job."""
    machine = survey(load_settings())
    _table("Machine", report.machine_rows(machine))
    _table("Models", report.model_rows(machine))
    _table("Memory plan (estimates)", report.plan_rows(machine))


def _table(title: str, rows: list[report.Row]) -> None:
    if not rows:
        return
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    print(title)
    for row in rows:
        print("  " + "  ".join(map(str.ljust, row, widths)).rstrip())
    print()
