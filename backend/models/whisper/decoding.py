"""Chooses a clip's tokens, with a beam search where one is in doubt, and steers out of any loop."""

import heapq
import math
import operator
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise, takewhile
from typing import Any, NamedTuple

import numpy as np

from backend.models.roles.transcription import WELL_KNOWN
from backend.models.whisper.network import Reader

CONTEXT_TOKENS = 448
_LATEST_FIRST_TIME = 50  # The first timestamp is within a second.
_LOOP_COPIES, _LOOP_TOKENS = 3, 12  # A loop is at least this long.
_STEPS_A_TOKEN = 2  # Nobody says a token in less than this many steps of 20 ms.
_MOST_ESCAPES = 3
_WORTH_A_TRIAL = 0.1  # as a share of the likeliest language's chance
_TRIAL_WEIGHT = 4  # of a text's mean log chance, against that of its language
_GUESSES = 7  # tokens that are tried in one step; more would mostly be lost to a wrong one
_BEAM_WIDTH = 3
_BEAM_MARGIN = 2  # A hypothesis is dropped once its log chance is this far behind the best one's.
_BEAM_TOKENS = 20  # Hypotheses nearly always meet again sooner.


@dataclass(frozen=True)
class Rules:
    """Says which tokens may come next. Text is numbered below `end`, and timestamps from `first_time`."""

    end: int
    first_time: int
    suppressed: Sequence[int]
    blank: int
    has_timestamps: bool = False
    has_beam: bool = False
    most_tokens: int = CONTEXT_TOKENS

    def allowed(self, logits: Any, written: Sequence[int]) -> Any:
        logits = logits.copy() if self.has_timestamps else logits[: self.end + 1].copy()
        logits[self.suppressed] = logits[self.end + 1 : self.first_time] = -np.inf
        if not written:
            logits[[self.blank, self.end]] = -np.inf
        if self.has_timestamps:
            self._in_pairs(logits, written)
        return logits

    def _in_pairs(self, logits: Any, written: Sequence[int]) -> None:
        """Holds timestamps to Whisper's form: one before each phrase, and a later one after it."""
        first = self.first_time
        if not written:
            logits[:first] = logits[first + _LATEST_FIRST_TIME + 1 :] = -np.inf
            return
        latest = max(written)
        if written[-1] < first:
            logits[first : latest + 1] = -np.inf
        elif len(written) == 1 or written[-2] >= first:
            logits[first:] = -np.inf
        else:
            logits[: self.end] = logits[first:latest] = -np.inf
        if np.logaddexp.reduce(logits[first:]) > logits[:first].max():
            logits[:first] = -np.inf


def write(
    reader: Reader,
    prompt: Sequence[int],
    rules: Rules,
    check: Callable[[], None],
    expected: Sequence[int] = (),
) -> list[float]:
    """Has `reader` read the prompt and then what it hears. Returns the chance of each token that it wrote.

    `expected` tokens change nothing but the speed: a run of them is tried in one step.
    """
    start, chances, shunned, escapes = len(prompt), list[float](), list[int](), 0
    longest = min(CONTEXT_TOKENS, start + rules.most_tokens)
    logits = reader.read(prompt)[-1]
    ahead: deque[tuple[int, Any]] = deque()  # guesses that the reader has read, and the logits after each
    chosen: deque[int] = deque()
    while (length := start + len(chances)) < longest and escapes <= _MOST_ESCAPES:
        check()
        written = reader.tokens[start:length]
        if not chosen:
            allowed = rules.allowed(logits, written)
            allowed[shunned], shunned = -np.inf, []
            chosen.append(int(allowed.argmax()))
            if rules.has_beam and np.count_nonzero(allowed >= allowed[chosen[0]] - _BEAM_MARGIN) > 1:
                reader.rewind(length)
                best = _beam_search(reader, allowed, rules, longest - length)
                reader.follow(best.reader)
                chosen, ahead = deque(best.tokens), deque(zip(best.tokens, best.logits, strict=False))
        if (token := chosen.popleft()) == rules.end:
            break
        chances.append(chance_of(token, logits[: rules.end]) if token < rules.end else 1)
        if not (ahead and ahead[0][0] == token):
            reader.rewind(length)
            guesses = [token, *continuation([*written, token], expected)][: longest - length]
            ahead = deque(zip(guesses, reader.read(guesses), strict=True))
        _, logits = ahead.popleft()
        if loop := _loop_in(reader, range(start, length + 1), rules):
            before, *shunned = reader.tokens[loop - 1 : loop + 1]
            reader.rewind(loop - 1)
            (logits,) = reader.read([before])
            del chances[loop - start :]
            ahead, chosen, escapes = deque(), deque(), escapes + 1
    reader.rewind(start + len(chances))
    return chances


class _Hypothesis(NamedTuple):
    score: float
    tokens: tuple[int, ...]
    reader: Reader  # It has read all but the last of the tokens.
    logits: tuple[Any, ...]  # after each of those

    def continued(self, allowed: Any) -> Iterator["_Hypothesis"]:
        top = int(allowed.argmax())
        shift = self.score + math.log(chance_of(top, allowed)) - allowed[top]
        for token in np.flatnonzero(allowed >= allowed[top] - _BEAM_MARGIN).tolist():
            yield self._replace(score=shift + allowed[token], tokens=(*self.tokens, token))


def _beam_search(reader: Reader, allowed: Any, rules: Rules, room: int) -> _Hypothesis:
    """Follows the likeliest hypotheses until the others have met the best one again, or fallen behind."""
    candidates = list(_Hypothesis(0, (), reader, ()).continued(allowed))
    while True:
        best, *rivals = heapq.nlargest(_BEAM_WIDTH, candidates, key=lambda each: each.score)
        beam = {best.tokens[-1]: best}
        for rival in rivals:
            if rival.score >= best.score - _BEAM_MARGIN and rival.tokens[-1] != rules.end:
                beam.setdefault(rival.tokens[-1], rival)
        if len(beam) == 1 or rules.end in beam or len(best.tokens) == min(room, _BEAM_TOKENS):
            return best
        branches = reader.branches([(each.reader, token) for token, each in beam.items()])
        candidates = []
        for each, (branch, logits) in zip(beam.values(), branches, strict=True):
            read = each._replace(reader=branch, logits=(*each.logits, logits))
            candidates += read.continued(rules.allowed(logits, each.tokens))


def best_language(chances: Mapping[str, float], trial: Callable[[str], Sequence[float]]) -> str:
    """Has a language in doubt prove itself against its rivals, by a `trial` of the first tokens in each.

    Whisper takes much British English for Welsh, or accented Spanish for Italian, and then writes it badly.
    `chances` run from the top down.
    """

    def merit(language: str) -> float:
        return float(np.log(chances[language]) + _TRIAL_WEIGHT * np.log(trial(language)).mean())

    first, *others = chances
    rivals = [language for language in others[:2] if chances[language] >= _WORTH_A_TRIAL * chances[first]]
    if first in WELL_KNOWN:
        # English is written fluently over any noise, so its trial says nothing against a well-known language.
        rivals = [each for each in rivals if each in WELL_KNOWN and "en" not in (first, each)]
    return max([first, *rivals], key=merit) if rivals else first


def continuation(written: Sequence[int], expected: Sequence[int]) -> Sequence[int]:
    """Guesses the next tokens: those after the place in `expected` that best matches the end of `written`."""

    def likeness(place: int) -> tuple[int, int]:
        return _same_at_end(written, expected[:place]), -abs(place - len(written))

    places = [place + 1 for place, token in enumerate(expected) if token == written[-1]]
    return expected[max(places, key=likeness) :][:_GUESSES] if places else ()


def _loop_in(reader: Reader, places: range, rules: Rules) -> int | None:
    """Returns the place at which the tokens began to loop, if they have."""
    text = [place for place in places if reader.tokens[place] < rules.end]

    def step_of(number: int) -> float:
        # The decoder looks at a token's sound just before it reads the token.
        return float(np.median(reader.attention[text[number] - 1].argmax(axis=1)))

    real = before_loop([reader.tokens[place] for place in text], step_of)
    return real and text[real]


def _same_at_end(first: Sequence[int], second: Sequence[int]) -> int:
    return sum(takewhile(bool, map(operator.eq, reversed(first), reversed(second))))


def chance_of(token: int, logits: Any) -> float:
    return float(1 / np.exp(np.minimum(logits - logits[token], 70)).sum())


def before_loop(tokens: Sequence[int], step_of: Callable[[int], float]) -> int | None:
    """Counts the tokens before a loop that they end in, or returns None if they end in none.

    People repeat themselves too, but then each copy is heard later than the last. `step_of` tells where in
    the sound the token of a given number was heard.
    """
    for period in range(1, len(tokens) // _LOOP_COPIES + 1):
        length = period + _same_at_end(tokens, tokens[:-period])
        if length % period or length < max(_LOOP_COPIES * period, _LOOP_TOKENS):
            continue
        copies = range(len(tokens) - length, len(tokens), period)
        steps = [np.median([step_of(first + n) for n in range(period)]) for first in copies]
        least = _STEPS_A_TOKEN * period
        half = len(steps) // 2
        if steps[-1] - steps[-1 - half] >= least * half:
            return None
        moves_on = (later - sooner >= least for sooner, later in pairwise(steps))
        return copies[1 + sum(takewhile(bool, moves_on))]
    return None
