"""A data folder of each released format opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from pydantic_core import to_jsonable_python

from backend.jobs.job import State
from backend.media.captions.document import DOCUMENTS, read_documents
from backend.settings import Settings
from backend.studio import LOCAL, Studio
from backend.tasks.clip.strip import STRIP, read_strip
from backend.tasks.speech.report import REPORT, read_report

FORMAT_1 = Path(__file__).with_name("format_1")


def values(data, at=()):
    """Each value with its place. A model is known by its name: the rest follows today's settings."""
    if isinstance(data, dict) and "family" in data:
        return {(at, data["name"])}
    if isinstance(data, dict | list):
        items = data.items() if isinstance(data, dict) else enumerate(data)
        return {found for key, item in items for found in values(item, (*at, key))}
    return {(at, data)}


def test_every_kind_of_job_in_format_1_keeps_its_request_and_result(tmp_path):
    data = shutil.copytree(FORMAT_1, tmp_path / "data")
    with closing(sqlite3.connect(data / "jobs.sqlite")) as database:
        database.executescript((data / "jobs.sql").read_text("utf-8"))
        rows = database.execute("SELECT id, request, result FROM jobs").fetchall()
    assert len(rows) == 12

    with Studio(Settings(data_dir=data)) as studio:
        for job_id, *stored in rows:
            job = studio.job(job_id, LOCAL)
            assert job.state is State.DONE
            for text, opened in zip(stored, (job.request, job.result), strict=True):
                with_paths = json.loads(text.replace('"visitors/', f'"{data}/visitors/'))
                assert values(with_paths) <= values(to_jsonable_python(opened)), job.kind


@pytest.mark.parametrize(
    ("name", "read"), [(DOCUMENTS, read_documents), (REPORT, read_report), (STRIP, read_strip)]
)
def test_what_the_page_reads_beside_a_result_of_format_1_opens_whole(name, read):
    paths = list(FORMAT_1.glob(f"visitors/*/jobs/*/results/{name}"))
    assert paths
    for path in paths:
        assert values(json.loads(path.read_bytes())) <= values(to_jsonable_python(read(path)))
