"""A second name for a file, so that a recording of gigabytes is stored once."""

import shutil
from pathlib import Path


def link(source: Path, target: Path) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        target.hardlink_to(source.resolve())
    except OSError:  # another file system, or one without links
        shutil.copyfile(source, target)
    return target
