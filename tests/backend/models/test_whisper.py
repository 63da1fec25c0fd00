"""Whisper's decoding and timing, on a scripted decoder."""

import copy
from dataclasses import replace

import numpy as np
import pytest

from backend.models.whisper import decoding, timing
from backend.models.whisper.graph import quantized

END, FIRST_TIME, SIZE = 50, 60, 160
RULES = decoding.Rules(end=END, first_time=FIRST_TIME, suppressed=[49], blank=0)


class Scripted:
    """Stands in for a Reader. `choose` ranks what follows a text, and `look` says where it is heard."""

    def __init__(self, choose, look=lambda written: 10 * len(written), gap=5):
        self.tokens, self.attention, self.steps = [], [], 0
        self._choose, self._look, self._gap = choose, look, gap

    def read(self, tokens):
        self.steps += 1
        logits = np.zeros((len(tokens), SIZE), np.float32)
        for row, token in zip(logits, tokens, strict=True):
            self.tokens.append(token)
            self.attention.append(np.eye(1, 1500, self._look(self.tokens[1:])))
            for rank, choice in enumerate(self._choose(self.tokens[1:])):
                row[choice] = 30 - self._gap * rank
        return logits

    def branches(self, steps):
        copies = [copy.deepcopy(reader) for reader, _ in steps]
        return [(each, each.read([token])[0]) for each, (_, token) in zip(copies, steps, strict=True)]

    def follow(self, branch):
        self.tokens, self.attention = branch.tokens, branch.attention

    def rewind(self, count):
        del self.tokens[count:], self.attention[count:]


def saying(text):
    return Scripted(lambda written: [[*text, END][min(len(written), len(text))]])


def written(reader, rules=RULES, expected=()):
    chances = decoding.write(reader, [55], rules, lambda: None, expected)
    assert len(chances) == len(reader.tokens) - 1
    return reader.tokens[1:]


def test_a_loop_is_cut_back_to_one_copy_and_the_text_goes_on():
    def choose(text):
        return [END] if 9 in text else [[1, 2, 3][len(text) % 3], 9]

    assert written(Scripted(choose, look=lambda text: 10 * (len(text) % 3))) == [1, 2, 3, 9]


def test_what_a_person_repeats_is_kept():
    assert written(saying([1, 2, 3] * 8 + [4] * 14)) == [1, 2, 3] * 8 + [4] * 14


@pytest.mark.parametrize(
    "said", [range(1, 31), [*range(1, 9), *range(12, 31)], [1, 2, 3, 2, 3, *range(4, 20)]]
)
def test_the_expected_text_saves_steps_and_changes_nothing(said):
    reader = saying(said)

    assert written(reader, expected=range(1, 31)) == list(said)
    assert reader.steps <= 6


@pytest.mark.parametrize(
    ("gap", "has_beam", "text"),
    [(0.2, True, [1, 3, 7, 8]), (0.2, False, [1, 2, 4, 8]), (3, True, [1, 2, 4, 8])],
)
def test_a_close_rival_wins_if_what_follows_it_is_surer(gap, has_beam, text):
    following = {(): [1], (1,): [2, 3], (2,): [4, 5, 6], (3,): [7], (8,): [END]}
    reader = Scripted(lambda text: following.get(tuple(text[-1:]), [8]), gap=gap)

    assert written(reader, replace(RULES, has_beam=has_beam)) == text


def test_endless_doubt_ends_at_the_limit():
    reader = Scripted(lambda text: [1 + len(text), 25 + len(text)], gap=0)

    assert len(written(reader, replace(RULES, has_beam=True, most_tokens=15))) == 15


def test_timestamps_open_and_close_each_phrase_and_never_go_back():
    ranked = [[1, 150, 65], [66, 1], [62, 70], [2, 64, 70], [2], [80], [END]]

    text = written(Scripted(lambda text: ranked[len(text)]), replace(RULES, has_timestamps=True))

    assert text == [65, 1, 70, 70, 2, 80]


def test_each_token_begins_where_the_heads_turn_to_it():
    begins = [0, 12, 20, 47, 60]
    scores = np.zeros((5, 2, 80), np.float32)
    for token, (start, end) in enumerate(zip(begins, [*begins[1:], 80], strict=True)):
        scores[token, :, start:end] = 8

    assert timing.first_steps(timing.fit(scores)) == begins


def test_no_pair_of_weights_can_overflow_sixteen_bits():
    matrix = np.random.default_rng(0).standard_normal((64, 256), np.float32)

    numbers, scales = quantized(matrix)

    assert 255 * np.abs(numbers.astype(int).reshape(64, -1, 2).sum(axis=2)).max() < 2**15
    assert np.abs(numbers * scales[:, None] - matrix).max() <= scales.max() / 2 + 1e-6


@pytest.mark.parametrize(
    ("first", "chance", "chosen"),
    [("cy", 0.5, "en"), ("cy", 0.8, "en"), ("cy", 0.97, "cy"), ("es", 0.5, "es")],
)
def test_a_rare_language_in_doubt_must_be_written_as_well_as_its_rival(first, chance, chosen):
    trials = {first: [0.37] * 32, "en": [0.8] * 32}

    assert decoding.best_language({first: chance, "en": 1 - chance}, trials.__getitem__) == chosen


def test_spanish_with_an_accent_is_not_taken_for_italian():
    """These are whisper-small's figures for nine seconds of Asterisk's Spanish prompts."""
    trials = {"it": [0.68] * 32, "es": [0.84] * 32}

    assert decoding.best_language({"it": 0.51, "es": 0.3, "en": 0.1}, trials.__getitem__) == "es"
