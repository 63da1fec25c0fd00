"""Jobs through the real queue, engine and child processes, on a scripted model."""

import asyncio
import random
import time
from pathlib import Path

import pytest

from backend.engine.engine import Engine
from backend.errors import Busy, NotFound
from backend.jobs.job import State
from tests.support.app import eventually
from tests.support.scripted import calls, ended, is_alive, now, release, run, scripted_model, submit


def test_a_model_loads_on_first_use_and_only_once(studio, model):
    assert studio.models() == {}
    job = run(studio, model, "one", "two")
    assert (job.state, job.result.text) == (State.DONE, "one, two")
    assert studio.file(job.id, "out.txt", "ann").read_text() == "one\ntwo"
    run(studio, model, "three")
    assert calls(model) == ["start", "one", "two", "three"]
    assert studio.models() == {model: "loaded"}


def test_a_waiting_job_knows_its_place_and_can_leave(studio, model):
    first = submit(studio, model, "until go")
    eventually(lambda: "until go" in calls(model))
    second, third = (submit(studio, model, owner, owner=owner) for owner in ("bob", "cy"))
    eventually(lambda: (now(studio, second).place, now(studio, third).place) == (1, 2))
    studio.cancel(second.id, "bob")
    assert ended(studio, second).state is State.CANCELLED
    assert now(studio, third).place == 1
    release(model, "go")
    assert [ended(studio, job).state for job in (first, third)] == [State.DONE, State.DONE]
    assert "bob" not in calls(model)


def test_a_cancelled_slot_is_free_only_when_the_model_has_stopped(studio, model):
    slow = submit(studio, model, "kept", "stubbornly-until go")
    eventually(lambda: "stubbornly-until go" in calls(model))
    waiting = submit(studio, model, "next", owner="bob")
    studio.cancel(slow.id, "ann")
    studio.cancel(slow.id, "ann")
    assert studio.wait(slow.id, "ann", timeout=0.3).state is State.CANCELLING
    assert "next" not in calls(model)
    release(model, "go")
    assert (ended(studio, slow).state, now(studio, slow).result.text) == (State.CANCELLED, "kept")
    assert ended(studio, waiting).state is State.DONE


def test_cancel_spares_another_job_on_the_same_model(studio, tmp_path):
    model = scripted_model(tmp_path / "model", slots=2)
    mine, theirs = submit(studio, model, "until never"), submit(studio, model, "until go", owner="bob")
    eventually(lambda: len(calls(model)) == 3)
    studio.cancel(mine.id, "ann")
    assert ended(studio, mine).state is State.CANCELLED
    release(model, "go")
    assert ended(studio, theirs).state is State.DONE
    assert calls(model).count("start") == 1


def test_cancel_during_a_load_spares_the_load_for_the_next_job(studio, tmp_path):
    model = scripted_model(tmp_path / "model", start="hang")
    mine, theirs = submit(studio, model, "mine"), submit(studio, model, "theirs", owner="bob")
    eventually(lambda: calls(model) and now(studio, mine).state is State.LOADING)
    studio.cancel(mine.id, "ann")
    assert ended(studio, mine).state is State.CANCELLED
    Path(model.name, "start").unlink()
    assert ended(studio, theirs).state is State.DONE
    assert calls(model) == ["start", "theirs"]


def test_cancel_racing_with_start_and_finish_gives_one_final_state(studio, model):
    run(studio, model, "warm")
    pauses, seen = random.Random(1), set()
    for number in range(60):
        job = submit(studio, model, "quick")
        if number == 0:
            ended(studio, job)
        time.sleep(pauses.choice([0, pauses.uniform(0, 0.03)]))
        studio.cancel(job.id, "ann")
        final = ended(studio, job)
        assert studio.cancel(job.id, "ann") == final
        seen.add(final.state)
    assert seen == {State.DONE, State.CANCELLED}
    assert run(studio, model, "still works").state is State.DONE


def test_models_that_do_not_fit_together_take_turns_and_the_old_process_goes(studio, tmp_path):
    one, two = (scripted_model(tmp_path / name, memory_gib=1e6) for name in ("one", "two"))
    run(studio, one, "a")
    pid = studio.process_ids()[one]
    assert run(studio, two, "b").state is State.DONE
    assert studio.models() == {two: "loaded"}
    assert not is_alive(pid)


def test_an_idle_model_unloads(open_studio, model):
    with open_studio(idle_minutes=0.002) as studio:
        run(studio, model, "a")
        eventually(lambda: studio.models() == {})
        assert run(studio, model, "b").state is State.DONE
    assert calls(model) == ["start", "a", "start", "b"]


def test_an_edit_sends_only_what_is_new_to_the_model(studio, model):
    first = run(studio, model, "one", "two")
    edit = run(studio, model, "one", "deux", after=first.id)
    assert (edit.result.text, now(studio, first).result.text) == ("one, deux", "one, two")
    assert calls(model) == ["start", "one", "two", "deux"]


def test_another_visitors_job_does_not_exist(studio, model):
    job = run(studio, model, "mine")
    for reach in (studio.job, studio.wait, studio.cancel, studio.delete, studio.rerun):
        with pytest.raises(NotFound):
            reach(job.id, "bob")
    with pytest.raises(NotFound):
        studio.file(job.id, "out.txt", "bob")
    with pytest.raises(NotFound):
        submit(studio, model, "mine", owner="bob", after=job.id)
    assert studio.jobs("bob") == []


@pytest.mark.parametrize("name", ["../../../../../jobs.sqlite", __file__, "", "absent", "a\0b", "x" * 999])
def test_only_a_jobs_results_can_be_fetched(studio, model, name):
    job = run(studio, model)
    with pytest.raises(NotFound):
        studio.file(job.id, name, "ann")


def test_overflow_is_told_busy_and_loses_nothing(open_studio, model):
    with open_studio(max_pending=2, max_pending_total=3) as studio:
        jobs = [submit(studio, model, "until go") for _ in range(2)]
        with pytest.raises(Busy, match="already have 2 jobs"):
            submit(studio, model, "more")
        jobs.append(submit(studio, model, "until go", owner="bob"))
        with pytest.raises(Busy, match="busy"):
            submit(studio, model, "more", owner="cy")
        release(model, "go")
        assert {ended(studio, job).state for job in jobs} == {State.DONE}


def test_the_hours_model_time_runs_out_and_deleting_gives_none_back(open_studio, model):
    with open_studio(hourly_minutes=0.1 / 60, hourly_minutes_total=30 / 60) as studio:
        studio.delete(run(studio, model, "sleep 0.1").id, "ann")
        with pytest.raises(Busy, match=r"You have used this hour's .* try again in 60 min"):
            submit(studio, model, "more")
        assert run(studio, model, "fine", owner="bob").state is State.DONE


def test_everyones_model_time_runs_out_too(open_studio, model):
    with open_studio(hourly_minutes_total=0.1 / 60) as studio:
        run(studio, model, "sleep 0.1")
        with pytest.raises(Busy, match="The studio is busy"):
            submit(studio, model, "more", owner="bob")


def test_jobs_start_in_the_order_sent_whichever_has_its_files_first(studio, model, monkeypatch):
    fetch, delays = Engine.fetch, iter([0.2, 0.1, 0])

    async def first_is_slowest(*arguments):
        await asyncio.sleep(next(delays))
        return await fetch(*arguments)

    monkeypatch.setattr(Engine, "fetch", first_is_slowest)
    jobs = [submit(studio, model, owner, owner=owner) for owner in ("ann", "bob", "cy")]
    assert {ended(studio, job).state for job in jobs} == {State.DONE}
    assert calls(model) == ["start", "ann", "bob", "cy"]
