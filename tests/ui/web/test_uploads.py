"""Every byte that arrives is counted against its visitor, and none is left behind."""

import socket
from contextlib import contextmanager
from urllib.parse import quote

import httpx
import pytest

from tests.support import scripted_app
from tests.support.app import eventually, serving
from tests.support.small_disk import small_disk
from tests.support.visitor import Visitor

LARGEST = 100_000


@pytest.fixture(scope="module")
def public(tmp_path_factory):
    data = tmp_path_factory.mktemp("public") / "data"
    with serving(data, "--public", command=scripted_app.main, QUARTET_MAX_UPLOAD_GB=f"{LARGEST}e-9") as app:
        yield app


def loose_bytes(app):
    return sum(path.stat().st_size for path in (app.data_dir / "uploads").iterdir() if path.is_file())


def upload(visitor, count, route="/gradio_api/upload", field="files"):
    files = [
        (field, (f"{n}.txt", f"{visitor.session}{n}".encode().ljust(LARGEST - 1000))) for n in range(count)
    ]
    return visitor.http.post(route, files=files)


@contextmanager
def half_sent(app, visitor):
    with socket.create_connection(("127.0.0.1", int(app.url.rpartition(":")[2]))) as connection:
        connection.sendall(
            f"POST /gradio_api/upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2 * LARGEST}\r\n"
            f"Cookie: quartet_visitor={visitor.http.cookies['quartet_visitor']}\r\n"
            "Content-Type: multipart/form-data; boundary=b\r\n\r\n"
            '--b\r\nContent-Disposition: form-data; name="files"; filename="a.txt"\r\n\r\n'.encode()
            + bytes(LARGEST - 1000)
        )
        yield


def test_a_dropped_upload_leaves_nothing(public):
    with half_sent(public, Visitor(public.url)):
        eventually(lambda: loose_bytes(public))
    eventually(lambda: not loose_bytes(public))


def test_a_part_that_gradio_ignores_is_not_kept(public):
    assert upload(Visitor(public.url), 2, field="other").json() == []
    eventually(lambda: not loose_bytes(public))


def test_many_files_in_one_upload_count_together(public):
    visitor = Visitor(public.url)
    assert upload(visitor, 50).status_code == 429
    eventually(lambda: not loose_bytes(public))
    assert len(upload(visitor, 5).json()) == 5


def test_a_full_share_closes_every_route_to_files_but_not_to_words(public):
    visitor = Visitor(public.url)
    assert len(upload(visitor, 6).json()) == 6
    for route, field in [("/gradio_api/upload", "files"), ("/v1/videos", "input_reference")]:
        refused = upload(visitor, 1, route, field)
        assert (refused.status_code, "share of the disk" in refused.text) == (429, True)
    assert visitor.http.post("/v1/videos", files={"prompt": (None, "A fox")}).status_code == 400  # no GPU
    assert upload(Visitor(public.url), 1).is_success


@pytest.mark.parametrize("name", ["..", "../../x", "a\0b", "é" * 400 + ".wav", "50% #1?.txt"])
def test_any_name_stays_inside_its_draft(public, name):
    visitor = Visitor(public.url)
    file = visitor.add_file("Hi", name)
    assert visitor.http.get(f"{visitor.path}/files/{quote(file)}").text == "Hi"
    assert len(list(public.data_dir.glob(f"visitors/*/projects/{visitor.project}/files/*/*"))) == 1


def test_a_drafts_files_fill_the_share_until_it_drops_them(public):
    visitor = Visitor(public.url)
    with pytest.raises(httpx.HTTPStatusError, match="400"):
        visitor.add_file("x" * (LARGEST + 1))
    files = []
    for _ in range(6):
        files.append(visitor.add_file("x" * (LARGEST - 1000)))
        visitor.save(steps=" ".join(f'"{file}"' for file in files)).raise_for_status()
    with pytest.raises(httpx.HTTPStatusError, match="429"):
        visitor.add_file("x")
    assert visitor.save(file="y" * LARGEST).status_code == 429
    visitor.save(steps="Typing goes on").raise_for_status()
    assert visitor.add_file("x")


def test_json_that_would_swell_is_refused_on_gradios_routes_and_on_ours(public):
    for route, status in [("/gradio_api/run/predict", 413), ("/v1/jobs", 400)]:
        refused = Visitor(public.url).http.post(route, content=b"[" + b"[]," * 600_000)
        assert (refused.status_code, "over" in refused.json()["error"]["message"]) == (status, True)


def test_a_hidden_name_is_a_name_like_any_other(public):
    visitor = Visitor(public.url)
    (path,) = visitor.http.post("/gradio_api/upload", files={"files": (".memo.txt", b"Hi")}).json()
    assert visitor.http.get(f"/gradio_api/file={path}").text == "Hi"
    assert not visitor.submit("there", visitor.add_file("Hi", ".memo.txt"))
    eventually(lambda: visitor.state() == "done")
    assert visitor.http.get(f"/results/{visitor.job_id}/out.txt").text == "Hi\nthere"


def test_on_a_full_disk_a_cancel_holds_and_the_studio_starts_and_deletes(tmp_path):
    with small_disk(tmp_path / "data", 64) as disk:
        if not disk:
            pytest.skip("this system allows no `unshare -rm`")
        command = [*disk.prefix, *scripted_app.COMMAND]
        with serving(tmp_path / "data", command=command) as app:
            visitor = Visitor(app.url)
            visitor.submit("until never")
            eventually(lambda: visitor.state() == "running" and (disk.path / "reserve").exists())
            disk.fill()
            for route, field in [("/gradio_api/upload", "files"), ("/v1/audio/transcriptions", "file")]:
                assert "The disk is full" in upload(visitor, 1, route, field).text
            assert "The disk is full" in visitor.submit("more")
            visitor.cancel()
            eventually(lambda: visitor.state() == "cancelled")
            disk.fill()
            app.process.kill()
        with serving(tmp_path / "data", command=command) as app:
            visitor = Visitor(app.url)
            assert "· cancelled" in visitor.history()
            visitor.http.delete(f"/page/jobs/{visitor.job_ids()[0]}").raise_for_status()
            assert visitor.job_ids() == []
