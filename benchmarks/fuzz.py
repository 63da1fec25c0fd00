"""Feeds our parsers random text for a while. Reports crashes, and inputs whose time outgrows their size."""

import argparse
import random
import signal
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from backend.errors import Refused
from tests.support.parsers import PARSERS, Parser

SMALL, LARGE = 2_500, 20_000  # characters
GROWTH = 24  # for eight times the size: a linear parser takes 8 times as long, and a quadratic one 64
NOISE_SECONDS, GIVE_UP_SECONDS = 0.05, 5


def cpu_seconds(parser: Parser, text: str, folder: Path) -> float:
    began = time.process_time()
    signal.setitimer(signal.ITIMER_PROF, GIVE_UP_SECONDS)
    try:
        with suppress(Refused):
            parser.parse(text, folder)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return time.process_time() - began


def probe(parser: Parser, rng: random.Random, folder: Path) -> str | None:
    """Some short inputs; then two runs of a repeated piece, which is what makes a pattern backtrack."""
    opening, ending = rng.choice(parser.openings) + parser.random_text(rng, 2), parser.random_text(rng, 2)
    runs = [parser.random_text(rng, 3) or "1", parser.random_text(rng, 2)]

    def pumped(size: int) -> str:
        return opening + "".join(run * (size // len("".join(runs))) for run in runs) + ending

    try:
        for _ in range(20):
            cpu_seconds(parser, shown := parser.random_input(rng), folder)
    except Exception as error:
        return f"{error!r:.100} on {shown!r}"
    text = f"{opening[-40:]!r} + {runs[0]!r} * n + {runs[1]!r} * n + {ending!r}"
    try:
        small, large = (cpu_seconds(parser, pumped(size), folder) for size in (SMALL, LARGE))
        if large > max(NOISE_SECONDS, GROWTH * small):
            large = min(large, cpu_seconds(parser, pumped(LARGE), folder))  # it may have been a collection
    except Exception as error:
        return f"{error!r:.100} on {text}"
    return (
        f"{small:.3f} s, then {large:.3f} s on {text}" if large > max(NOISE_SECONDS, GROWTH * small) else None
    )


def give_up(*_: object) -> None:
    raise TimeoutError(f"over {GIVE_UP_SECONDS} s")


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("parsers", nargs="*", help=f"Default: {', '.join(PARSERS)}.")
    arguments.add_argument("--seconds", type=float, default=10, help="Of CPU time for each parser.")
    arguments.add_argument("--seed", type=int, default=0)
    given = arguments.parse_args()
    signal.signal(signal.SIGPROF, give_up)
    found = 0
    for name in given.parsers or PARSERS:
        rng, until, rounds = random.Random(given.seed), time.process_time() + given.seconds, 0
        while time.process_time() < until:
            with tempfile.TemporaryDirectory() as folder:
                if fault := probe(PARSERS[name], rng, Path(folder)):
                    found += 1
                    print(f"{name}: {fault}", flush=True)
            rounds += 1
        print(f"{name}: {rounds} rounds", flush=True)
    sys.exit(found > 0)


if __name__ == "__main__":
    main()
