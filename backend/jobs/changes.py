"""Tells a visitor's open pages what has changed, so that none has to ask."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Change:
    """A later one of the same kind and id replaces it.

    The value of "job" is the job, of "project" its draft's revision, and of "models" what is loaded.
    "voices" is for all that forms pick from: voices, brands, and models on offer.
    """

    kind: Literal["job", "project", "voices", "models", "forgotten"]
    id: str = ""
    value: Any = None
    at: float = field(default_factory=time.time)


Listener = Callable[[Change], object]  # called from any thread, and must not wait


class Changes:
    def __init__(self) -> None:
        self._listeners: dict[str, tuple[Listener, ...]] = {}
        self._lock = threading.Lock()

    @contextmanager
    def watching(self, owner: str, listener: Listener) -> Iterator[None]:
        with self._lock:
            self._listeners[owner] = (*self._listeners.get(owner, ()), listener)
        try:
            yield
        finally:
            with self._lock:
                if others := tuple(each for each in self._listeners.pop(owner) if each is not listener):
                    self._listeners[owner] = others

    def is_watched(self, owner: str) -> bool:
        return owner in self._listeners

    def tell(self, owner: str, change: Change) -> None:
        with self._lock:
            listeners = self._listeners.get(owner, ())
        for listener in listeners:
            listener(change)

    def tell_everyone(self, change: Change) -> None:
        for owner in list(self._listeners):
            self.tell(owner, change)
