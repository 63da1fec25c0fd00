"""One fault harms nothing else: a damaged record, a stray file, a restart at a bad moment."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from backend.errors import Busy, Refused
from backend.jobs.data_folder import DataFolder
from backend.jobs.job import State
from backend.settings import Settings
from backend.studio import Studio
from tests.support import scripted
from tests.support.app import ROOT, eventually
from tests.support.scripted import Scripted, calls, ended, now, release, run, submit


@pytest.mark.parametrize("column", ["result", "state", "request"])
def test_a_damaged_record_is_listed_and_can_be_deleted(studio, model, column):
    whole, damaged = run(studio, model, "whole"), run(studio, model, "damaged")
    with closing(sqlite3.connect(studio.data.database)) as database, database:
        database.execute(f"UPDATE jobs SET {column} = substr({column}, 1, 3) WHERE id = ?", [damaged.id])
    studio.resume()
    assert [job.id for job in studio.jobs("ann")] == [damaged.id, whole.id]
    assert now(studio, damaged).request is None or "record is damaged" in now(studio, damaged).error
    studio.delete(damaged.id, "ann")
    assert [job.id for job in studio.jobs("ann")] == [whole.id]


@pytest.mark.parametrize("size", [50, 5000])
def test_a_database_that_is_cut_off_is_named(open_studio, size):
    with open_studio() as studio:
        database = studio.data.database
    os.truncate(database, size)
    with pytest.raises(Refused, match=r"jobs\.sqlite is damaged"):
        open_studio()


def test_expiry_passes_over_stray_files_and_spares_a_running_call(open_studio, model):
    with open_studio(keep_hours=1e-9) as studio:
        old = run(studio, model, "old", owner="bob")
        call = submit(studio, model, "first", "until go", attached=True)
        eventually(lambda: "until go" in calls(model))
        (studio.data.root / "visitors" / ".DS_Store").touch()
        studio.keep_house()
        assert not studio.folder(old.owner).exists()
        release(model, "go")
        assert ended(studio, call).result.text == "first, until go"


def test_jobs_sent_before_the_others_resume_run_once(studio, model):
    jobs = [submit(studio, model, "until go", attached=attached) for attached in (False, True)]
    studio.resume()
    release(model, "go")
    assert [ended(studio, job).state for job in jobs] == [State.DONE] * 2
    assert calls(model).count("until go") == 2


def test_a_cancel_holds_though_the_server_dies_before_the_model_has_stopped(studio, model, tmp_path):
    job = submit(studio, model, "until never")
    eventually(lambda: calls(model))
    unfinished = studio.data.database.read_bytes()
    studio.cancel(job.id, "ann")
    ended(studio, job)
    shutil.copytree(studio.data.root, copy := tmp_path / "copy")
    (copy / "jobs.sqlite").write_bytes(unfinished)
    with Studio(Settings(data_dir=copy), scripted.TASKS) as restarted:
        restarted.resume()
        assert now(restarted, job).state is State.CANCELLED


def test_the_hours_use_outlasts_a_restart_and_its_jobs(open_studio, model):
    with open_studio(hourly_minutes=1e-5) as studio:
        studio.delete(run(studio, model, "sleep 0.01").id, "ann")
    with open_studio(hourly_minutes=1e-5) as studio:
        with pytest.raises(Busy, match="used this hour's"):
            submit(studio, model, "more")
        assert submit(studio, model, "theirs", owner="bob").owner == "bob"


def test_a_visitors_inputs_count_after_a_restart_and_until_they_are_deleted(open_studio, model, tmp_path):
    def send(studio, name):
        (tmp_path / name).write_text("x" * 1000)
        return ended(studio, studio.submit(Scripted(model, (), tmp_path / name), "ann"))

    with open_studio(public=True, max_upload_gb=1e-6) as studio:
        first, *_ = [send(studio, str(number)) for number in range(5)]
    with open_studio(public=True, max_upload_gb=1e-6) as studio:
        with pytest.raises(Busy, match="your share of the disk"):
            send(studio, "sixth")
        assert studio.disk.used("ann") == 5000
        assert (
            run(studio, model).state
            is studio.wait(studio.rerun(first.id, "ann").id, "ann").state
            is State.DONE
        )
        studio.forget("ann")
        assert send(studio, "sixth").state is State.DONE


def test_jobs_are_listed_from_either_end_and_from_any_job(studio, model):
    ids = [run(studio, model).id for _ in range(5)]
    assert [job.id for job in studio.jobs("ann", limit=2, oldest_first=True)] == ids[:2]
    assert [job.id for job in studio.jobs("ann", after=ids[2], oldest_first=True)] == ids[3:]
    assert [job.id for job in studio.jobs("ann", after=ids[2])] == ids[1::-1]


def test_a_file_that_a_kill_left_half_written_goes_at_the_next_start(tmp_path):
    (home := tmp_path / "visitors" / "ann").mkdir(parents=True)
    (home / ".her own").write_text("kept")
    killed_while_writing = (
        "import os, pathlib, sys; from backend.files import write_atomically; "
        "from backend.jobs.data_folder import DataFolder; data = DataFolder(pathlib.Path(sys.argv[1])); "
        "os.fsync = lambda _: os.kill(os.getpid(), 9); "
        "write_atomically(data.visitor('ann') / 'draft', b'half')"
    )
    subprocess.run([sys.executable, "-c", killed_while_writing, tmp_path], cwd=ROOT)
    assert len(list(home.iterdir())) == 2

    DataFolder(tmp_path).release()

    assert [path.name for path in home.iterdir()] == [".her own"]
