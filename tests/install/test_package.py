"""The wheel and `pip install git+file://`."""

import zipfile

from tests.install.conftest import UV, check
from tests.support.app import ROOT, environment, serving


def test_both_give_a_quartet_command_that_runs_outside_the_checkout(python, tmp_path, say):
    check(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        metadata = archive.read(
            next(name for name in names if name.endswith("0.dist-info/METADATA"))
        ).decode()
    assert all(name.startswith("quartet") for name in names)
    assert "Provides-Extra: gpu" in metadata
    assert "quartet/_app/backend/engine/entry_points/quartet_vllm-1.dist-info/entry_points.txt" in names

    check(UV, "pip", "install", "--python", python, wheel, "--constraints", ROOT / "requirements.txt")
    quartet, outside = python.with_name("quartet"), {"cwd": tmp_path, "env": environment(tmp_path / "data")}
    assert "the wheel works" in check(quartet, "transcribe", say("The wheel works."), **outside).lower()
    with serving(tmp_path / "data", command=[quartet]) as app:
        assert "Quartet" in app.client().get("/").text
    check_site_packages(python)

    check(python, "-m", "pip", "install", "--force-reinstall", "--no-deps", f"git+file://{ROOT}")
    assert "not installed, not needed" in check(quartet, "doctor", **outside)
    check(quartet, "space", "docker", "-o", "space", **outside)
    assert (tmp_path / "space" / "Dockerfile").exists()
    check_site_packages(python)


def check_site_packages(python):
    (site,) = python.parents[1].glob("lib/*/site-packages")
    assert not {"ui", "backend", "app", "assets"} & {path.stem for path in site.iterdir()}
