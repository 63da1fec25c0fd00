"""Gives Gradio's file cache the owners that it lacks. The cache has one folder for each content hash."""

import filecmp
import math
import os
import shutil
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from backend.files import last_stored
from ui.assets import EXAMPLES

UNCLAIMED_SECONDS = 600  # for a file that Gradio has stored and never handed to anybody


class Uploads:
    def __init__(self, root: Path) -> None:
        self.root = root
        # Owners are not kept across restarts, so neither are the files. Jobs have their own copies.
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir()
        self._everyones: set[str] = set()
        self._owners: dict[str, set[str]] = {}
        self._began: list[float] = []  # each upload that is still arriving
        self._lock = threading.Lock()

    def share_all(self) -> None:
        """Called once the page is built: what is there by then are its examples."""
        self._everyones = {folder.name for folder in self.root.iterdir()}

    def grant(self, folder: str, owner: str) -> None:
        if folder not in self._everyones:
            with self._lock:
                self._owners.setdefault(folder, set()).add(owner)

    def allows(self, path: str, owner: str) -> bool:
        """False for a URL, and for any other file on the server."""
        if not path.startswith("/") or "\0" in path or ".." in Path(path).parts:
            return False
        if Path(path).is_relative_to(EXAMPLES):
            return True
        folder = Path(path).parent
        return folder.parent == self.root and (
            folder.name in self._everyones or owner in self._owners.get(folder.name, ())
        )

    def folders_of(self, owner: str) -> list[Path]:
        with self._lock:
            return [self.root / folder for folder, owners in self._owners.items() if owner in owners]

    @contextmanager
    def arriving(self) -> Iterator[None]:
        """Around an upload. Gradio leaves loose in the root whatever part of a form it has no use for."""
        self._began.append(began := time.time())
        try:
            yield
        finally:
            self._began.remove(began)
            abandoned = min(self._began, default=math.inf) - 1  # file times are coarse
            for entry in os.scandir(self.root):
                with suppress(FileNotFoundError):
                    if entry.is_file() and entry.stat().st_mtime < abandoned:
                        Path(entry).unlink()

    def forget(self, owner: str, copies_of: Iterable[Path] | None = None) -> None:
        """Takes back a visitor's files, or just the copies of some. The last owner's going deletes one."""
        originals = None if copies_of is None else [path for path in copies_of if path.is_file()]
        for file in self._files_of(owner):
            if originals is None or any(filecmp.cmp(file, original, shallow=False) for original in originals):
                self._revoke(file.parent.name, {owner})

    def expire(self, hours: float) -> None:
        for folder in filter(Path.is_dir, self.root.iterdir()):
            owners = set(self._owners.get(folder.name, ()))
            seconds = hours * 3600 if owners else UNCLAIMED_SECONDS
            stored = max(last_stored(folder), 0 if owners else folder.stat().st_mtime)
            if folder.name not in self._everyones and stored < time.time() - seconds:
                self._revoke(folder.name, owners)

    def _files_of(self, owner: str) -> list[Path]:
        return [file for folder in self.folders_of(owner) for file in folder.glob("*")]

    def _revoke(self, folder: str, owners: set[str]) -> None:
        with self._lock:
            if left := self._owners.pop(folder, set()) - owners:
                self._owners[folder] = left
            else:
                shutil.rmtree(self.root / folder, ignore_errors=True)
