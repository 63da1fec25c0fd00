"""Models that crash, hang, ignore SIGTERM or leave a grandchild."""

from dataclasses import replace
from pathlib import Path

from backend.engine import circuit_breaker
from backend.jobs.job import State
from tests.support.app import eventually, free_port
from tests.support.scripted import calls, ended, is_alive, release, run, scripted_model, submit


def test_a_crash_fails_the_turns_in_flight_and_nothing_else(studio, tmp_path):
    model, other = scripted_model(tmp_path / "model", slots=2), scripted_model(tmp_path / "other")
    in_flight, elsewhere = submit(studio, model, "until never"), submit(studio, other, "until go")
    eventually(lambda: "until never" in calls(model))
    crashing = submit(studio, model, "crash", owner="bob")
    waiting = submit(studio, model, "after", owner="cy")
    for job in (in_flight, crashing):
        assert f"Scripted ({model.name}) crashed: it exited with status 3" in ended(studio, job).error
    release(other, "go")
    assert [ended(studio, job).state for job in (waiting, elsewhere)] == [State.DONE, State.DONE]


def test_an_error_in_a_reply_fails_the_job_and_keeps_the_model(studio, model):
    job = run(studio, model, "kept", "fail")
    assert "failed: the model said no." in job.error
    assert job.result.text == "kept"
    assert studio.models() == {model: "loaded"}


def test_a_model_that_cannot_start_says_why_and_is_not_tried_for_ever(studio, tmp_path, monkeypatch):
    model = scripted_model(tmp_path / "model", start="die")
    errors = [run(studio, model, "a").error for _ in range(circuit_breaker.TRIES + 1)]
    assert all("could not start: the weights are damaged. See logs/" in error for error in errors)
    assert "3 times in a row" in errors[-1]
    assert calls(model) == ["start"] * circuit_breaker.TRIES
    Path(model.name, "start").unlink()
    monkeypatch.setattr(circuit_breaker, "REST_SECONDS", 0)
    assert run(studio, model, "a").state is State.DONE


def test_a_load_that_stalls_is_killed(studio, tmp_path):
    model = scripted_model(tmp_path / "model", start="hang", load_seconds=0.5)
    assert "could not start: it was not ready after 0.5 s" in run(studio, model, "a").error
    assert studio.models() == {}


def test_a_call_that_stalls_ends_in_killing_the_group_even_if_it_ignores_sigterm(studio, tmp_path):
    model = scripted_model(tmp_path / "model", start="grandchild", stall_seconds=1)
    run(studio, model, "warm")
    pids = [studio.process_ids()[model], int(Path(model.name, "grandchild").read_text())]
    assert "did not answer for 1 s" in run(studio, model, "deafen").error
    eventually(lambda: not any(map(is_alive, pids)))
    assert run(studio, model, "again").state is State.DONE


def test_waiting_in_the_queue_is_no_stall(studio, tmp_path):
    model = scripted_model(tmp_path / "model", stall_seconds=1.5)
    jobs = [submit(studio, model, "sleep 0.2") for _ in range(10)]
    assert {ended(studio, job).state for job in jobs} == {State.DONE}


def test_cancelling_a_call_that_never_stops_ends_at_its_deadline(studio, tmp_path):
    model = scripted_model(tmp_path / "model", stall_seconds=1)
    job = submit(studio, model, "stubbornly-until never")
    eventually(lambda: len(calls(model)) == 2)
    studio.cancel(job.id, "ann")
    assert ended(studio, job).state.is_final
    eventually(lambda: studio.models() == {})


def test_closing_leaves_no_process(open_studio, tmp_path):
    model = scripted_model(tmp_path / "model", start="grandchild")
    with open_studio() as studio:
        run(studio, model, "warm")
        pids = [studio.process_ids()[model], int(Path(model.name, "grandchild").read_text())]
        assert all(map(is_alive, pids))
    eventually(lambda: not any(map(is_alive, pids)))


def test_after_running_out_of_memory_room_is_made_for_one_more_try(studio, model, tmp_path):
    run(studio, scripted_model(tmp_path / "other"), "idle now")
    assert run(studio, model, "kept", "oom once").state is State.DONE
    assert calls(model) == ["start", "kept", "oom once", "oom once"]
    assert studio.models() == {model: "loaded"}
    assert "ran out of memory; ask for something smaller" in run(studio, model, "oom a", "oom b").error


def test_a_url_where_nothing_listens_names_its_setting(studio, model):
    remote = replace(model, url=f"http://127.0.0.1:{free_port()}", role="video")
    error = run(studio, remote, "a").error
    assert "cannot be reached" in error
    assert "QUARTET_VIDEO_URL" in error
