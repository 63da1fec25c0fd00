import json
import subprocess
import sys

from benchmarks.gpu import CLIPS
from benchmarks.gpu_audio import covered
from tests.support.app import ROOT


def test_the_small_setting_compares_lingbot_with_stock():
    words = [sys.executable, "-m", "benchmarks.gpu", "--small", "--steps", "12", "--json"]
    rows = json.loads(subprocess.run(words, cwd=ROOT, stdout=subprocess.PIPE, check=True).stdout)[CLIPS]
    assert {name: row["Calls"] for name, row in rows.items()} == {
        "Default": 1,
        "Default, in slices": 2,
        "Fast": 1,
        "Stock": 1,
    }
    assert rows["Default, in slices"]["Identical to default"]
    assert not rows["Fast"]["Identical to default"]


def test_overlapping_calls_count_once():
    assert covered([(5, 6), (0, 3), (1, 2), (2, 4)]) == 5
