"""Commands with --server."""

import json
import shutil


def test_files_go_there_and_results_come_back_and_nothing_stays(quartet, ada, clip, tmp_path, jobs_on_disk):
    shutil.copy(clip, tmp_path / "it's é.wav")
    lines = [
        {"job": "transcribe", "files": ["it's é.wav"]},
        *[{"job": "image", "prompt": "A fox", "size": "64x48"}] * 5,
        {"job": "sing"},
    ]
    (tmp_path / "jobs.jsonl").write_text("\n".join(map(json.dumps, lines)))

    done = quartet("batch", "jobs.jsonl", "-o", "out", "--json", "--server", ada.url, "--key", ada.key)

    said = {each["source"]: each for each in map(json.loads, done.stdout.splitlines())}
    assert done.returncode == 2, done.stderr
    assert [said[f"Line {number}"]["status"] for number in range(1, 8)] == ["done"] * 6 + [
        "refused"
    ]  # past its 4 at once
    assert "empty that morning" in (tmp_path / said["Line 1"]["files"][0]).read_text()
    assert said["Line 1"]["files"][0].endswith("it's é.txt")
    assert not (jobs_on_disk(ada) or ada.http.get("/v1/files").json()["data"] or (tmp_path / "data").exists())


def test_a_wrong_key_is_a_refusal(quartet, hosted):
    done = quartet("speak", "Hi.", "-o", "a.wav", "--server", hosted.url, QUARTET_KEY="wrong")

    assert done.returncode == 2 and "needs a login" in done.stderr
