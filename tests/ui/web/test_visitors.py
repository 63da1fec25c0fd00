"""With a login or in public, each visitor reaches only their own work, on every route."""

import re

import httpx
import pytest

from tests.support import scripted_app
from tests.support.app import eventually, serving
from tests.support.visitor import Visitor
from ui.web.visitors import Visitors

LOGIN = ("host", "pass:word é")


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    data = tmp_path_factory.mktemp("login") / "data"
    with serving(data, "--auth", ":".join(LOGIN), "--public", command=scripted_app.main) as app:
        yield app


@pytest.fixture
def ann(app):
    return Visitor(app.url, LOGIN)


@pytest.fixture
def bob(app):
    return Visitor(app.url, LOGIN)


def finish(visitor, steps, path=None):
    assert visitor.submit(steps, path) == ""
    eventually(lambda: visitor.state() == "done")
    return visitor.job_ids()[0]


@pytest.mark.parametrize(
    "route",
    [
        "GET /",
        "GET /config",
        "GET /metrics",
        "GET /results/any/out.txt",
        "POST /v1/audio/transcriptions",
        "POST /gradio_api/upload",
        "POST /gradio_api/cancel",
        "GET /gradio_api/heartbeat/any",
        "POST /gradio_api/stream/any",
    ],
)
def test_nothing_answers_without_the_login(app, route):
    assert app.client().request(*route.split()).status_code == 401


def test_health_needs_no_login_and_metrics_count_the_work(app, ann):
    assert app.client().get("/healthz").json() == {"status": "ok"}
    finish(ann, "counted")
    metrics = ann.http.get("/metrics").text
    for name in ("turns_waiting", "wait_seconds_count", "run_seconds_count", "load_seconds_count"):
        assert re.search(rf"^quartet_{name}\b", metrics, re.MULTILINE)
    assert 'quartet_jobs_ended_total{kind="Scripted",state="done"}' in metrics


def test_logs_name_jobs_and_hold_no_prompts(app, ann):
    job = finish(ann, "a secret prompt")
    assert f"job {job} (Scripted) done" in app.log.read_text()
    assert "secret prompt" not in app.log.read_text()


def test_a_wrong_password_admits_nobody(app):
    with pytest.raises(httpx.HTTPStatusError, match="401"):
        Visitor(app.url, ("host", "guess"))


def test_results_are_their_owners_and_come_in_ranges(ann, bob):
    url = f"/results/{finish(ann, 'abcdef')}/out.txt"
    part = ann.http.get(url, headers={"Range": "bytes=2-3"})
    assert (part.status_code, part.text) == (206, "cd")
    assert bob.http.get(url).status_code == 404


def test_another_visitors_job_cannot_be_opened_rerun_deleted_or_cancelled(ann, bob):
    ann.submit("until never")
    (job,) = ann.job_ids()
    for action in ("open", "rerun", "delete"):
        assert "no such job" in bob.act(action, job).text
    assert bob.job_ids() == []
    bob.job_id = job
    bob.cancel()
    assert bob.status() == ""
    bob.session = ann.session
    assert bob.call("_stop", None).status_code == 403
    assert bob.http.get("/gradio_api/queue/data", params={"session_hash": ann.session}).status_code == 403
    assert bob.http.get(f"/gradio_api/heartbeat/{ann.session}").status_code == 403
    assert ann.state() in ("queued", "loading", "running")
    ann.cancel()
    eventually(lambda: ann.state() == "cancelled")


def test_uploads_are_their_owners(ann, bob):
    path = ann.upload("Ann's own")
    assert ann.http.get(f"/gradio_api/file={path}").text == "Ann's own"
    # Having the path echoed back in a reply does not make it Bob's.
    finish(bob, f'{{"path":"{path}"}}')
    assert bob.http.get(f"/gradio_api/file={path}").status_code == 403
    assert bob.http.get(f"/gradio_api/file/{path}").status_code == 404
    assert bob.try_submit("read", path).status_code == 403
    own = bob.upload("Bob's own")
    around = f"{own.rpartition('/')[0]}/../{'/'.join(path.split('/')[-2:])}"
    assert bob.try_submit("read", around).status_code == 403


def test_inputs_are_uploads_never_urls_or_server_paths(app, ann):
    for elsewhere in (f"{app.url}/healthz", str(app.data_dir / "secret"), "data/secret"):
        assert ann.try_submit("read", elsewhere).status_code == 403
        assert ann.http.get(f"/gradio_api/file={elsewhere}").status_code == 403
    assert ann.http.get(f"/gradio_api/proxy={app.url}/healthz").status_code == 404


def test_deleting_a_job_removes_its_upload_too(app, ann):
    job = finish(ann, "read", ann.upload("delete-this-upload"))
    ann.act("delete", job).raise_for_status()
    assert not [p for p in app.data_dir.rglob("*") if p.is_file() and b"delete-this-upload" in p.read_bytes()]


def test_delete_my_data_spares_other_visitors_even_with_the_same_file(app, ann, bob):
    finish(ann, "forget-me", ann.upload("the same file"))
    path = bob.upload("the same file")
    kept = finish(bob, "read", path)
    ann.call("forget", True).raise_for_status()
    assert (ann.job_ids(), bob.job_ids()) == ([], [kept])
    assert [visitor.http.get(f"/gradio_api/file={path}").status_code for visitor in (ann, bob)] == [403, 200]
    assert b"forget-me" not in (app.data_dir / "jobs.sqlite").read_bytes()


def test_the_api_key_is_the_same_visitor(app, ann):
    url = f"/results/{finish(ann, 'mine')}/out.txt"
    key = ann.call("show_key").json()["data"][0]
    assert app.client().get(url, headers={"Authorization": f"Bearer {key}"}).text == "mine"
    assert app.client().get(url, headers={"Authorization": f"Bearer x{key}"}).status_code == 401


def test_another_sites_form_cannot_act_for_a_visitor(ann):
    ann.http.headers.update({"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Mode": "navigate"})
    assert ann.try_submit("forged").status_code == 403
    assert ann.http.get("/").status_code == 200


def test_public_mode_limits_pending_jobs(ann):
    assert [ann.submit("until never") for _ in range(3)] == ["", "", ""]
    assert "You already have 3 jobs waiting" in ann.submit("one more")
    ann.call("forget", True).raise_for_status()


def test_a_new_password_ends_admission_but_keeps_identity():
    token = Visitors(b"secret", ("a", "old"), public=False).token("ann")
    assert Visitors(b"secret", ("a", "new"), public=False).read(token) == ("ann", False)
    assert Visitors(b"other", ("a", "old"), public=False).read(token) == (None, False)
