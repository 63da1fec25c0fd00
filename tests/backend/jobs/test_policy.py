"""The queue's rules, as decisions: no clock and no process."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from backend.engine.model import Family, Model
from backend.engine.plan import Plan
from backend.jobs.policy import FULL_TURN_SECONDS, PATIENCE, Policy, Turn

VIDEO = Model(Family("video", 20), "video")
SPEECH = Model(Family("speech", 8), "speech")
WORDS = Model(Family("words", 12), "words", slots=3)
HUGE = Model(Family("huge", 90), "huge")
STOCK = Model(Family("stock", 1, runner="somewhere"), "stock")
REMOTE = Model(Family("remote", 90), "remote", url="http://127.0.0.1:1")
BUDGET = 22


class Card:
    """Carries decisions out, as the queue does."""

    def __init__(self):
        self.plan = Plan(24, {"gpu": BUDGET, "host": 8, "elsewhere": float("inf")}, False, frozenset())
        self.policy, self.awake = Policy(self.plan), []

    def ask(self, owner, model, **more):
        turn = Turn(f"job {len(self.policy.waiting)} of {owner}", owner, model, **more)
        self.policy.add(turn)
        return turn

    def dispatch(self):
        started = []
        while start := self.policy.start_next(self.awake):
            assert not {turn.model for turn in self.policy.running} & set(start.give_way)
            self.awake = [model for model in self.awake if model not in (*start.give_way, start.turn.model)]
            self.awake.append(start.turn.model)
            started.append(start.turn)
        return started

    def finish_first(self):
        self.policy.remove(self.policy.running[0])
        return self.dispatch()


def test_models_that_fit_together_run_together_and_one_that_batches_gets_its_slots():
    card = Card()
    turns = [card.ask("a", WORDS) for _ in range(4)] + [card.ask("b", SPEECH)]
    assert set(card.dispatch()) == {*turns[:3], turns[4]}


def test_an_idle_model_gives_way_and_a_busy_one_does_not():
    card = Card()
    card.ask("a", VIDEO)
    card.dispatch()
    line = card.ask("b", SPEECH)
    assert card.dispatch() == []
    assert card.finish_first() == [line]
    assert card.awake == [SPEECH]


def test_only_as_many_give_way_as_must_least_recently_used_first():
    card = Card()
    other = Model(Family("other", 9), "other")
    card.awake = [SPEECH, WORDS]
    card.ask("a", other)
    card.dispatch()
    assert card.awake == [WORDS, other]


def test_a_model_larger_than_the_card_runs_alone():
    card = Card()
    huge, _ = card.ask("a", HUGE), card.ask("a", SPEECH)
    assert card.dispatch() == [huge]


def test_cpu_and_remote_models_never_wait_for_the_card():
    card = Card()
    turns = [card.ask("a", model) for model in (HUGE, STOCK, REMOTE)]
    assert card.dispatch() == turns


def test_visitors_take_turns():
    card = Card()
    for owner in "aaabbc":
        card.ask(owner, VIDEO)
    order = card.dispatch() + [card.finish_first()[0] for _ in range(5)]
    assert "".join(turn.owner for turn in order) == "abcaba"


def test_one_line_of_speech_waits_only_for_the_slice_that_is_running():
    card = Card()
    for _ in range(10):
        card.ask("a", VIDEO, is_long=True)
    card.dispatch()
    line = card.ask("b", SPEECH)
    assert card.finish_first() == [line]


def test_the_rest_of_a_batch_waits_for_k_of_ten_videos_and_the_one_running():
    card = Card()
    for _ in range(10):
        card.ask("a", VIDEO)
    card.dispatch()
    first, second = card.ask("b", SPEECH), card.ask("b", SPEECH)
    card.policy.remove(first)
    started = [card.finish_first()[0] for _ in range(PATIENCE + 1)]
    assert [turn.model for turn in started[:-1]] == [VIDEO] * PATIENCE
    assert started[-1] is second


def test_a_visitors_image_passes_their_clips_and_a_clip_ends_before_the_next_begins():
    card = Card()
    _, waiting = (card.ask("a", VIDEO, is_long=True) for _ in range(2))
    card.dispatch()
    image, rest = card.ask("a", VIDEO), card.ask("a", VIDEO, is_long=True, resumes=True)
    assert [card.finish_first()[0] for _ in range(3)] == [image, rest, waiting]


def test_a_small_job_runs_beside_a_model_that_a_large_one_sends_away():
    sized = Model(Family("sized", 20, peaks=((0, 10), (100, 20))), "sized")
    card = Card()
    card.awake = [SPEECH]
    for pixels, awake in (10, [SPEECH, sized]), (100, [sized]):
        card.ask("a", sized, pixels=pixels)
        card.dispatch()
        assert card.awake == awake
        card.finish_first()


def test_a_model_that_batches_is_drained_at_once_for_a_new_job():
    card = Card()
    for _ in range(100):
        card.ask("a", WORDS)
    card.dispatch()
    image = card.ask("b", VIDEO)
    assert [card.finish_first() for _ in range(WORDS.slots)] == [[], [], [image]]


def test_a_model_that_batches_is_drained_for_a_turn_out_of_patience():
    card = Card()
    for _ in range(100):
        card.ask("a", WORDS)
    card.dispatch()
    clip, finished = card.ask("b", VIDEO, is_long=True), 0
    while clip not in card.policy.running:
        card.finish_first()
        finished += 1
    assert finished == WORDS.slots + PATIENCE


def test_a_job_under_way_waits_longer_behind_quick_turns_but_not_for_ever():
    card = Card()
    for _ in range(100):
        card.ask("a", SPEECH)
    card.dispatch()
    clip, seconds = card.ask("b", VIDEO, under_way=True), 0
    while clip not in card.finish_first():
        seconds += SPEECH.family.turn_seconds
    assert seconds == pytest.approx(PATIENCE * FULL_TURN_SECONDS, abs=SPEECH.family.turn_seconds)


def test_a_turn_that_ran_out_of_memory_gets_the_card_to_itself():
    card = Card()
    card.awake = [SPEECH, WORDS]
    retry, _ = card.ask("a", WORDS, alone=True), card.ask("b", SPEECH)
    assert card.dispatch() == [retry]
    assert card.awake == [WORDS]


def test_place_counts_jobs_and_only_those_in_the_way():
    card = Card()
    card.ask("a", VIDEO)
    card.ask("z", STOCK)
    card.dispatch()
    second, third = card.ask("b", VIDEO), card.ask("c", VIDEO)
    assert [len(card.policy.turns_ahead(turn)) for turn in (second, third)] == [1, 2]


asks = st.tuples(st.sampled_from("abcd"), st.sampled_from([VIDEO, SPEECH, WORDS, HUGE]), st.booleans())


@settings(max_examples=150)
@given(st.lists(asks, min_size=1, max_size=8), st.lists(st.integers(0, 5), min_size=120, max_size=120))
def test_nobody_starves_under_endless_load_and_memory_is_never_overdrawn(load, finishing):
    """Every lane asks again as soon as it is served, and turns finish in any order."""
    card = Card()
    for owner, model, alone in load:
        card.ask(owner, model, alone=alone)
    lanes = {turn.lane for turn in card.policy.waiting}
    passed_over = dict.fromkeys(lanes, 0)
    for choice in finishing:
        for turn in card.dispatch():
            card.ask(turn.owner, turn.model, alone=turn.alone)
            for lane in lanes:
                # A lane that only lacks a slot is not held up by other models.
                slots_full = sum(other.model == lane[1] for other in card.policy.running) == lane[1].slots
                passed_over[lane] += turn.model == lane[1] or not slots_full
            passed_over[turn.lane] = 0
        running = card.policy.running
        assert running, "turns are waiting and nothing runs"
        assert sum(map(card.plan.gib, card.awake)) <= BUDGET
        assert all(sum(turn.model == model for turn in running) <= model.slots for model in card.awake)
        assert max(passed_over.values()) <= PATIENCE + 3 * len(lanes)
        card.policy.remove(running[choice % len(running)])
